"""A correction says whether it worked, and what is in the way if not."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harken
from harken.editing import edits
from harken.editing.applying import apply, apply_for_model
from harken.model import store
from support.models import clip
from support.speech import heard, said, scene

DOOR = "open the door"


def test_a_correction_that_works_reports_nothing(model):
    nights = scene(said("others", "nights"))
    assert harken.apply(model, edits.AddWrong([("lights", clip(nights))])).unmended == []
    assert "lights" not in heard(harken.load(model), scene(nights))


def test_a_wrong_clip_whose_twin_is_a_take_names_that_take(model):
    twin, take = scene(0.5 * said(DOOR, 2), noise=-60), store.read(model).catalogue.entry(DOOR).takes[1]
    (unmended,) = harken.apply(model, edits.AddWrong([(DOOR, clip(twin))])).unmended
    assert heard(harken.load(model), scene(twin)) == [DOOR]
    assert (unmended.reason, unmended.in_the_way, unmended.holder) == ("still_fires", take.id, DOOR)
    assert "the take 2.opus" in unmended.why


def test_a_take_itself_cannot_be_a_wrong_clip(model):
    with pytest.raises(harken.HarkenError, match=r"is the take 3\.opus of 'stop'"):
        harken.apply(model, edits.AddWrong([("stop", clip(said("stop", 3)))]))


def test_a_take_that_another_command_still_wins_names_that_commands_take(model):
    take = store.read(model).catalogue.entry(DOOR).takes[2]
    (unmended,) = harken.apply(model, edits.AddTakes([("stop", clip(scene(said(DOOR, 3))))])).unmended
    assert (unmended.reason, unmended.in_the_way, unmended.holder) == ("heard_as_another", take.id, DOOR)


def test_a_sounds_wrong_clip_is_reported_exactly_if_it_still_fires(tmp_path):
    model = shutil.copy(Path(__file__).parents[1] / "model/format-1.harken", tmp_path)
    take = (old := store.read(Path(model))).catalogue.entry("knock").takes[1]
    twin = scene(0.7 * old.samples(take))
    unmended = harken.apply(model, edits.AddWrong([("knock", clip(twin))])).unmended
    still_fires = "knock" in heard(harken.load(model), scene(twin, gap=2))
    assert [found.in_the_way for found in unmended] == [take.id] * still_fires


def test_a_preview_has_the_correction_and_leaves_the_result_as_it_would_be(model, tmp_path):
    audio, previews = scene(said("turn on the light", 4)), []
    plain, taken = shutil.copy(model, tmp_path / "plain"), edits.AddTakes([("lights", clip(said("lights", 4)))])
    assert heard(harken.load(model), audio) == ["turn on the light"]
    for edit in (taken, edits.AddWrong([("turn on the light", clip(audio))])):
        apply_for_model(model, edit, preview=lambda *parts: previews.append(store.Model(*parts)))
        apply(plain, edit)
    assert len(previews) == 2
    assert "turn on the light" not in heard(harken.Vocabulary(previews[-1]), audio)
    assert store.read(model).compiled == store.read(plain).compiled


def test_compiling_limits_blas_even_if_nothing_has_imported_numpy(model):
    program = f"""
from pathlib import Path
from threadpoolctl import threadpool_info
from harken.editing import applying, edits
applying.compile_model = lambda *_: print(*(pool["num_threads"] for pool in threadpool_info()))
applying.apply(Path({str(model)!r}), edits.Remove(["stop"]))"""
    env = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", program], env=env, text=True) == "1\n"
