import numpy as np
import pytest

from harken import Vocabulary
from harken.errors import HarkenError
from harken.model.description import describe
from harken.recognisers.sounds.clips import Clips
from harken.recognisers.sounds.compiler import MOST_SOUNDS
from harken.recognisers.sounds.kinds.listener import Kinds
from naive_sequences import in_room, knocks
from support.sounds import BELL, chime, knock_and_whistle, played, sound_model
from support.speech import detections

KNOCK = knocks(np.random.default_rng(0))


def test_a_wrong_clip_stops_firing_wherever_it_falls_and_the_kind_goes_on():
    rng = np.random.default_rng(1)
    thud = knocks(rng, 145)
    taught = sound_model({}, wrong={"knock": [in_room(rng, 0.25, thud, 0.25)]}, start=knock_and_whistle())
    stream = in_room(rng, 3, knocks(rng), 4.4, thud, 4.43, thud / 2, 4.46, thud, 2)
    assert [round(event.start) for event in detections(Vocabulary(knock_and_whistle()), stream)] == [3, 8, 13, 18]
    assert [round(event.start) for event in detections(Vocabulary(taught), stream)] == [3]


def test_a_correction_reads_no_background_and_gives_what_a_fresh_compile_would(monkeypatch):
    rng = np.random.default_rng(1)
    clips, room = {"knock": [knocks(rng) for _ in range(3)], "bell": [played(BELL, 0)]}, [in_room(rng, 2, BELL, 2)]
    wrong = {"knock": [in_room(rng, 0.25, knocks(rng, 145), 0.25)], "bell": [played(chime(660, 540), 1)]}
    before, fresh = sound_model(clips, background=room), sound_model(clips, wrong, room)
    monkeypatch.setattr(Clips, "pieces", lambda *_: (pytest.fail("read the background") for _ in range(1)))
    assert sound_model({}, wrong, start=before).compiled == fresh.compiled != before.compiled


def test_sounds_keep_to_their_share_of_the_budget():
    model = knock_and_whistle()
    assert model.compiled.sounds.is_calibrated
    lax, strict = (Kinds(model.compiled.sounds.machines, ["knock", "whistle"], rate) for rate in (0.1, 1e-6))
    assert all(a <= b for a, b in zip(lax.thresholds, strict.thresholds, strict=True))
    assert lax.thresholds != strict.thresholds


def test_enrolment_says_that_clips_which_differ_are_a_kind():
    assert [row["sound"] for row in describe(knock_and_whistle())] == ["kind", "kind"]
    (row,) = describe(sound_model({"طرق <b>": [KNOCK]}))
    assert row["verdict"] == "a kind of sound; record at least 3 clips"


@pytest.mark.parametrize(
    ("clips", "message"),
    [
        ({str(n): [KNOCK] for n in range(MOST_SOUNDS + 1)}, f"at most {MOST_SOUNDS}"),
        ({"knock": [KNOCK, KNOCK * 0 + 0.5]}, "1.wav: the take is silent"),
        ({"knock": [KNOCK[:100]]}, "is shorter"),
        ({"knock": (np.resize(np.roll(KNOCK, n), 950_000) for n in range(31))}, "over 30 minutes"),
    ],
)
def test_refuses_with_the_cause(clips, message):
    with pytest.raises(HarkenError, match=message):
        sound_model(clips)
