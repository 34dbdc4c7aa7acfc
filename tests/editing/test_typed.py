"""Edits of typed sentences, and what they leave alone."""

import json
import zipfile

import msgspec
import pytest

import harken
from harken.editing import edits
from harken.editing.applying import apply
from harken.editing.typed import pronunciation
from harken.errors import HarkenError
from harken.model import store
from harken.model.description import describe
from harken.model.export import export_model
from support.models import clip
from support.sentences import HOUSE, typed, understood
from support.speech import said

DOOR = "language: en\nintents: {open: {data: [sentences: [open the door]]}}"


def labels(path):
    return harken.load(path).labels


def takes(label, *clips, kind=None):
    return edits.AddTakes([(label, clip(samples)) for samples in clips], kind)


def test_enrolling_again_replaces_the_sentences_and_leaves_recordings_alone(model):
    before, recorded = store.read(model).catalogue, labels(model)
    apply(model, edits.EnrollSentences("house.yaml", HOUSE))
    assert understood(harken.load(model), said("lights off"), said("stop"), said("open the door to the garden")) == [
        ("lights off", {}),
        ("stop", {}),
        ("open", {}),
    ]
    outcome = apply(
        model, edits.EnrollSentences("house.yaml", "language: en\nintents: {go: {data: [sentences: [go]]}}")
    )
    assert "“dim” is gone" in outcome.summary
    assert labels(model) == sorted([*recorded, "go"])
    assert all(store.read(model).catalogue.entries[label] == entry for label, entry in before.entries.items())


def test_a_moved_file_replaces_itself_and_a_namesake_does_not(house):
    apply(house, edits.EnrollSentences("garage/house.yaml", "language: en\nintents: {go: {data: [sentences: [go]]}}"))
    apply(house, edits.EnrollSentences("moved/house.yaml", DOOR))
    assert labels(house) == ["go", "open"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HOUSE.replace("in the {room}", "in the {area}"), r"house.yaml, line 9: there is no list \{area\}"),
        (HOUSE.replace("[stop]", "[open the door]"), "house.yaml, line 15: “open the door” would be both"),
        (HOUSE.replace("hall", "日本"), "house.yaml, line 18: “日本” cannot be pronounced"),
        (HOUSE.replace(": en", ": xx"), "house.yaml, line 1: espeak-ng has no language 'xx'"),
    ],
    ids=["list", "twice", "word", "language"],
)
def test_a_fault_names_its_line_and_changes_nothing(house, text, message):
    before = house.read_bytes()
    with pytest.raises(HarkenError, match=message) as error:
        apply(house, edits.EnrollSentences("house.yaml", text))
    assert (error.value.reason, house.read_bytes()) == ("bad_sentences", before)


@pytest.mark.parametrize(
    ("sentence", "language", "message"),
    [
        ("dim {room}", None, r"^in “dim \{room\}”, there is no list .* `harken type --list"),
        ("hello", "xx", "^espeak-ng has no language 'xx'"),
    ],
)
def test_a_fault_in_a_single_line_names_no_file(tmp_path, sentence, language, message):
    with pytest.raises(HarkenError, match=message):
        apply(tmp_path / "model", edits.Type(sentence, language=language))
    with pytest.raises(HarkenError, match=message):
        pronunciation(store.Model().catalogue, sentence, language)


def test_a_language_that_was_not_given_is_named(tmp_path):
    assert apply(tmp_path / "model", edits.Type("bonne nuit", language="fr")).summary == "Typed “bonne nuit”"
    assert apply(tmp_path / "model", edits.Type("good day")).summary == "Typed “good day”, in the language fr"


def test_a_file_is_removed_by_the_path_that_enrolled_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rooms").mkdir()
    (tmp_path / "rooms/door.yml").write_text(DOOR)
    apply(tmp_path / "model", edits.EnrollSentences("rooms/door.yml"))
    with pytest.raises(HarkenError, match="no command"):
        apply(tmp_path / "model", edits.Remove(["elsewhere/door.yml"]))
    apply(tmp_path / "model", edits.Remove(["rooms/door.yml"]))
    assert labels(tmp_path / "model") == []


def test_restored_background_is_not_said_to_belong_to_a_label(tmp_path):
    model = tmp_path / "model"
    apply(model, edits.Type("open the door"))
    apply(model, edits.AddWrong([("open the door", clip(said("others", "open the drawer")))]))
    apply(model, edits.AddBackground([clip(said("sentences", 1))]))
    export_model(store.read(model), tmp_path / "backup")
    summary = apply(tmp_path / "copy", edits.Enroll(str(tmp_path / "backup"))).summary
    assert summary.endswith("Added 1 wrong clip to “open the door” and 1 background recording")


def test_only_new_words_need_espeak(house, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    before = store.read(house)
    apply(house, edits.Rebuild())
    assert store.read(house).compiled == before.compiled
    export_model(before, tmp_path / "backup")
    apply(tmp_path / "copy", edits.Enroll(str(tmp_path / "backup")))
    assert store.read(tmp_path / "copy").catalogue == before.catalogue
    with pytest.raises(HarkenError, match="sudo apt install espeak-ng"):
        apply(house, edits.Type("hello there"))


def test_a_single_line_can_use_a_list_of_a_file_which_then_outlives_its_intents(house):
    apply(house, edits.Type("{room} lamp", "lamp"))
    apply(house, edits.Remove(["dim", "light", "open", "stop"]))
    assert [(row["label"], row["verdict"]) for row in describe(store.read(house))] == [("lamp", "typed: 3 sentences")]
    with pytest.raises(HarkenError, match=r"no list \{room\}"):
        apply(house, edits.Remove(["house.yaml"]))


def test_settings_renaming_removing_and_undo_cover_typed_commands(house):
    before, spoken = store.read(house).catalogue, (said("stop"), said("open the door"), said("turn on the light"))
    apply(house, edits.Configure("stop", sensitivity=0))
    apply(house, edits.Rename("open", "door"), report=lambda *stage: pytest.fail(f"it compiled: {stage}"))
    assert store.read(house).compiled
    apply(house, edits.Remove(["light"]))
    assert understood(harken.load(house), *spoken) == [("door", {})]
    for _ in range(3):
        apply(house, edits.Undo())
    assert store.read(house).catalogue == before
    apply(house, edits.Undo())
    assert (labels(house), store.read(house).catalogue.grammars) == ([], {})


def test_a_respelling_changes_what_is_listened_for(tmp_path):
    model, call = tmp_path / "model", typed("call shivawn")
    apply(model, edits.Type("call {name}", "call", lists={"name": ["Siobhgan", "Peter"]}))
    assert understood(harken.load(model), call) == []
    apply(model, edits.Respell("siobhgan", ["shivawn", "/ʃəˈvɑːn/"]))
    assert understood(harken.load(model), call) == [("call", {"name": "Siobhgan"})]
    assert pronunciation(store.read(model).catalogue, "Siobhgan")[0][1][-1] == "ʃəvɑn"


def test_takes_give_a_list_value_that_espeak_cannot_say_and_are_exported_with_it(tmp_path):
    model = tmp_path / "model"
    apply(model, takes("小芳 二", *(typed(f"shivawn {take}") for take in (1, 2, 3)), kind="word"))
    apply(model, edits.Type("call {name}", "call", lists={"name": ["小芳 二", "Peter"]}))
    assert labels(model) == ["call"]
    assert understood(harken.load(model), typed("call shivawn"), typed("shivawn 1")) == [("call", {"name": "小芳 二"})]
    export_model(store.read(model), tmp_path / "backup")
    apply(tmp_path / "copy", edits.Enroll(str(tmp_path / "backup")))
    assert store.read(tmp_path / "copy").compiled == store.read(model).compiled


def test_takes_alone_serve_a_language_that_espeak_lacks(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    apply(tmp_path / "model", takes("ulo", *(said("open the door", take) for take in (1, 2, 3)), kind="word"))
    apply(tmp_path / "model", edits.Type("ulo", "door", "xx"))
    assert understood(harken.load(tmp_path / "model"), said("open the door"), said("lights off")) == [("door", {})]


def test_right_teaches_how_a_typed_command_is_said(tmp_path):
    model, again = tmp_path / "model", said("open the door", 5)
    apply(model, edits.Type("ouvre the porte", "door"))
    assert understood(harken.load(model), again) == []
    assert apply(model, takes("door", said("open the door", 1))).unmended == []
    assert understood(harken.load(model), again, said("turn on the light")) == [("door", {})]


def test_wrong_teaches_what_a_typed_command_is_not(tmp_path):
    model = tmp_path / "model"
    apply(model, edits.Type("open the door", "on"))
    apply(model, edits.Configure("on", sensitivity=0.95))
    spoken = said("others", "open the drawer"), said("open the door", 5), said("open the door", 6)
    assert len(understood(harken.load(model), *spoken)) == 3
    assert apply(model, edits.AddWrong([("on", clip(spoken[0]))])).unmended == []
    assert [bool(understood(harken.load(model), samples)) for samples in spoken] == [False, True, True]


def test_only_a_model_with_sentences_has_the_newer_format(model, house):
    assert [json.loads(zipfile.ZipFile(path).read("model.json"))["format"] for path in (model, house)] == [1, 2]


def test_a_graph_with_an_edge_to_nowhere_is_refused_before_any_kernel_sees_it(house):
    model = store.read(house)
    listing = model.compiled.sentences.listing
    listing.edges = msgspec.structs.replace(listing.edges, data=b"\x7f" * len(listing.edges.data))
    with pytest.raises(HarkenError, match="harken rebuild"):
        harken.Vocabulary(model)
