import numpy as np
import pytest

import harken
from harken.audio import acoustics
from harken.model import store
from harken.model.export import export_model
from support.models import add_background, add_take, add_wrong, editing, enrol
from support.speech import COMMANDS, bare, detections, heard, hiss, said, scene, takes_folder


@pytest.mark.parametrize("count", [1, 3, 20, 200])
def test_a_single_command_works_from_any_number_of_takes_with_one_template(tmp_path, count):
    rng = np.random.default_rng(count)
    takes = [
        scene(said("lights off", n % 3 + 1), gap=rng.uniform(0, 1), noise=rng.uniform(-70, -45)) for n in range(count)
    ]
    enrol(tmp_path / "model", [("lights off", take) for take in takes])
    vocabulary = harken.load(tmp_path / "model")
    assert [len(reference.template) < 45 for reference in vocabulary.recognisers[0].references] == [True]
    audio = scene(*(said("lights off", n) for n in (4, 5, 6)), said("open the door"), said("sentences", 3), noise=-45)
    assert heard(vocabulary, audio) == ["lights off"] * 3


def test_takes_that_were_cut_close_work(tmp_path):
    enrol(tmp_path / "model", [(text, bare(said(text, n))) for text in ("stop", "lights off") for n in (1, 2, 3)])
    assert heard(harken.load(tmp_path / "model"), scene(said("stop"), said("lights off"))) == ["stop", "lights off"]


def test_one_label_can_be_said_in_two_ways(tmp_path):
    enrol(tmp_path / "model", [("go", said(text, n)) for text in ("open the door", "lights off") for n in (1, 2, 3)])
    assert heard(harken.load(tmp_path / "model"), scene(said("lights off"), said("open the door"))) == ["go", "go"]


def test_plain_mfccs_work_too(tmp_path):
    texts = ["open the door", "turn off the light"]
    enrol(tmp_path / "model", [(text, scene(said(text, n), gap=0)) for text in texts for n in (1, 2, 3)], "mfcc")
    vocabulary = harken.load(tmp_path / "model")
    assert vocabulary.recognisers[0].templates.dimensions == 16
    assert heard(vocabulary, scene(*map(said, texts), said("sentences", 4))) == texts


def test_a_take_of_the_wrong_word_is_named_and_kept_but_not_listened_for(tmp_path):
    takes = [said("lights off", 1), said("open the door"), said("lights off", 2)]
    model = enrol(tmp_path / "model", [("lights off", take) for take in takes])
    held = model.catalogue.entry("lights off").takes
    assert len(held) == 3
    assert list(model.compiled.commands.by_label["lights off"].findings.odd_takes) == [held[1].id]
    assert heard(harken.load(tmp_path / "model"), scene(said("open the door"), said("lights off"))) == ["lights off"]


def test_the_same_words_under_two_labels_are_confusable(tmp_path):
    takes = [("ab"[n % 2], said("lights off", n)) for n in range(1, 7)] + [("c", said("stop", n)) for n in (1, 2, 3)]
    findings = {label: c.findings for label, c in enrol(tmp_path / "model", takes).compiled.commands.by_label.items()}
    assert [(f.nearest, f.confusable) for f in (findings["a"], findings["b"])] == [("b", True), ("a", True)]
    assert not findings["c"].confusable


def test_the_model_does_not_depend_on_the_order_of_enrolment(shared_model, tmp_path):
    for number, (commands, takes) in enumerate([(COMMANDS[3:], (3, 1)), (COMMANDS, (2, 3)), (COMMANDS, (1,))]):
        harken.enroll(takes_folder(tmp_path / str(number), commands, takes), tmp_path / "model")
    assert store.read(tmp_path / "model").compiled == store.read(shared_model).compiled


def test_a_false_trigger_that_the_user_reports_stops_firing(model):
    clip = said("others", "nights")
    assert heard(harken.load(model), scene(clip)) == ["lights"]
    with editing(model) as contents:
        add_wrong(contents, "lights", clip, "clip")
    assert heard(harken.load(model), scene(clip, clip)) == []
    assert heard(harken.load(model), scene(*(said("lights", n) for n in range(1, 7)))) == ["lights"] * 6


def test_background_pushes_away_the_near_words_in_its_running_speech(tmp_path):
    model, command = tmp_path / "model", "opposites/ljspeech/bedroom lights on"
    enrol(model, [("bedroom", said(command, n)) for n in (1, 2, 3)])
    audio = scene(said(command.replace("ljspeech", "cori"), "opposite-2"), said(command))
    before = detections(harken.load(model), audio, sensitivity=0.999)
    assert [event.label for event in before] == ["bedroom"] * 2
    talk = said("sentences", 3), said(command.replace("ljspeech", "cori"), "opposite-2"), said("sentences", 4)
    with editing(model) as contents:
        add_background(contents, scene(*map(bare, talk), gap=0.35), "television")
    *near, right = detections(harken.load(model), audio, sensitivity=0.999)
    assert sum(event.confidence for event in near) < before[0].confidence / 2
    assert right.confidence > before[1].confidence - 0.02


def test_a_command_in_the_background_is_named_and_does_no_harm(model):
    with editing(model) as contents:
        add_background(contents, scene(said("turn on the light", 4), said("sentences", 3)), "television")
    findings = contents.compiled.commands.by_label["turn on the light"].findings
    assert [(s.start_seconds, s.is_left_out) for s in findings.in_background] == [(pytest.approx(1, abs=0.4), True)]
    found = detections(harken.load(model), scene(*(said("turn on the light", n) for n in (4, 5, 6))))
    assert [event.confidence > 0.8 for event in found] == [True] * 3


def test_takes_that_are_all_different_are_named_and_not_blended(tmp_path):
    model = enrol(tmp_path / "model", [("mix", said(text)) for text in ("stop", "open the door", "lights")])
    assert len(model.compiled.commands.by_label["mix"].findings.odd_takes) == 3
    assert heard(harken.load(tmp_path / "model"), scene(said("others", "turn on the radio"))) == []


def test_a_take_of_a_similar_command_is_named(model):
    with editing(model) as contents:
        add_take(contents, "turn on the light", said("turn off the light"), "slip.wav")
    (problem,) = contents.compiled.commands.by_label["turn on the light"].findings.odd_takes.values()
    assert problem == "sounds more like “turn off the light”"


def test_a_pause_inside_a_command_does_not_cut_it(tmp_path):
    def paused(take, gap=0.58):
        return scene(bare(said("lights", take)), bare(said("open the door", take)), gap=gap)

    enrol(tmp_path / "model", [("both", paused(take)) for take in (1, 2, 3)])
    assert heard(harken.load(tmp_path / "model"), paused(4)) == ["both"]
    assert heard(harken.load(tmp_path / "model"), scene(said("open the door"), gap=2)) == []
    with pytest.raises(harken.HarkenError, match=r"has a pause of 1\.\d s inside"):
        enrol(tmp_path / "model", [("both", paused(4, gap=1.1))])


def test_a_take_may_say_the_command_twice(tmp_path):
    takes = [scene(bare(said("open the door", n)), bare(said("open the door", n + 1)), gap=0.7) for n in (1, 2, 3)]
    enrol(tmp_path / "model", [("door", take) for take in takes])
    assert heard(harken.load(tmp_path / "model"), scene(said("open the door", 6))) == ["door"]


def test_sounds_and_commands_share_a_model(model, tmp_path):
    def knocks(seed):
        rng, time = np.random.default_rng(seed), np.arange(2400) / 16_000
        one = np.sin(2 * np.pi * rng.uniform(380, 420) * time) * np.exp(-40 * time) * 0.3
        return scene(np.tile(one, 4).astype(np.float32) + acoustics.gaussian(rng, 9600) * 1e-3)

    with editing(model) as contents:
        for seed in range(5):
            add_take(contents, "knock", knocks(seed), "knock.wav", "sound")
    detector = harken.Detector(harken.load(model))
    audio = np.concatenate([hiss(5, -65), scene(knocks(9), said("lights off"), said("sentences", 3), gap=3)])
    found = [e for e in detector.push(audio) + detector.flush() if isinstance(e, harken.Detection)]
    assert [(e.label, e.kind) for e in found] == [("knock", "sound"), ("lights off", "command")]
    assert found[0].start == pytest.approx(8.6, abs=0.5)
    assert heard(harken.load(model), audio, sensitivity=0) == []
    export_model(contents, tmp_path / "backup")
    harken.enroll(tmp_path / "backup", tmp_path / "restored")
    assert store.read(tmp_path / "restored").compiled == contents.compiled
    with pytest.raises(harken.HarkenError, match="already a sound"), editing(model) as contents:
        add_take(contents, "knock", said("stop"), "stop.wav", "command")
