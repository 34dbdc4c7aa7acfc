import io
import json
import threading
import time
import wave
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgpack
import pytest
import zmq
from hypothesis import given, settings
from hypothesis import strategies as st

import harken
from harken.audio.convert import from_pcm
from harken.model import store
from harken.service import clips, requests
from harken.service.errors import Invalid
from harken_client import wire
from support.daemons import DOOR, OFF, ON, Listener, subscribe, until
from support.models import editing
from support.processes import refusal, run
from support.speech import bare, heard, said, scene, silence

values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers(-(2**63), 2**64 - 1) | st.text() | st.binary(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=5,
)
arguments = st.dictionaries(st.sampled_from(["seconds", "value", "label", "id", "clips", "wrong", "take"]), values)
messages = st.builds(lambda name, rest: {"command": name, **rest}, st.sampled_from(requests.NAMES), arguments)
frames = st.binary() | (values | messages).map(msgpack.packb)


@pytest.fixture
def raw(shared_daemon):
    with zmq.Context.instance().socket(zmq.DEALER) as socket:
        socket.linger, socket.rcvtimeo = 0, 60_000
        socket.connect(shared_daemon.control.endpoint)
        yield socket
    time.sleep(1)  # for the allowance of requests to fill again


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(frames)
def test_any_frame_is_a_request_or_one_line_of_error(frame):
    try:
        request = requests.parse([frame])
    except Invalid as error:
        assert "\n" not in str(error)
    else:
        assert type(request).__struct_config__.tag == msgpack.unpackb(frame)["command"]
        assert 0 <= getattr(request, "value", 0) <= 1


def test_bad_requests_get_an_error_each(shared_daemon, raw):
    def pack(**fields):
        return [msgpack.packb(fields)]

    for bad, words in [
        ([b""], "not valid"),
        ([b"status"], "not valid"),
        ([b"\xdd\xff\xff\xff\xff"], "not valid"),
        ([b"\x82\xa1x" + b"\x91" * 4000], "not valid"),
        (pack(command="status") * 2, "one frame"),
        (pack(command="status", padding="x" * 500_000), "too large"),
        (pack(command="stats"), "did you mean 'status'"),
        (pack(command="pause", second=1), "unknown field"),
        (pack(command="sensitivity", value=float("nan")), "$.value"),
        (pack(command="audio", id="../../etc/passwd"), "$.id"),
        (pack(command="remove"), "either"),
    ]:
        raw.send_multipart([b"", *bad])
        reply = msgpack.unpackb(raw.recv_multipart()[1])
        assert (reply["ok"], reply["code"]) == (False, "invalid")
        assert words in reply["error"]
    assert shared_daemon.refused("status", padding=bytes(2 << 20)).code == "unanswered"
    assert shared_daemon.say(ON) == [ON]


def test_a_flood_is_refused_and_commands_are_heard_meanwhile(shared_daemon, raw):
    codes, done = [], threading.Event()

    def flood():
        while not done.is_set():
            raw.send(msgpack.packb({"command": "commands"}))
            codes.append(msgpack.unpackb(raw.recv()).get("code"))

    with ThreadPoolExecutor() as pool:
        flooding = pool.submit(flood)
        try:
            until(lambda: "busy" in codes)
            shared_daemon.write(scene(said(DOOR), gap=1.0))
            shared_daemon.expect(wire.Detection, label=DOOR)
        finally:
            done.set()
    flooding.result()
    time.sleep(0.5)
    assert shared_daemon.feed(silence(0)) == [DOOR]


def test_pause_and_resume_just_after_a_command_do_not_repeat_it(shared_daemon):
    daemon, began = shared_daemon, shared_daemon.ask("status")["seconds"]
    assert daemon.say(ON) == [ON]
    assert daemon.ask("pause")["state"] == "paused"
    assert daemon.say(OFF) == []
    assert daemon.ask("resume")["state"] == "listening"
    assert daemon.feed(silence(2)) == []

    daemon.feed(bare(said(DOOR))[:-800])  # all but decided
    daemon.ask("pause")
    daemon.feed(silence(0.1))
    daemon.ask("resume")
    resumed = daemon.ask("status")["seconds"]
    assert daemon.say(ON) == [ON]
    first, second = daemon.detections[-2:]
    assert second.start - resumed == pytest.approx(first.start - began, abs=0.1)


def test_a_pause_can_end_by_itself(shared_daemon):
    assert shared_daemon.ask("pause", seconds=0.5)["state"] == "paused"
    until(lambda: shared_daemon.ask("status")["state"] == "listening")


def test_a_hush_ends_by_itself_and_no_pause_with_it(shared_daemon):
    daemon = shared_daemon
    assert daemon.ask("hush", seconds=0.5).items() >= {"state": "paused", "paused": False}.items()
    daemon.ask("pause")
    daemon.ask("hush", seconds=0.1)
    time.sleep(1)
    assert daemon.say(ON) == []
    assert daemon.ask("resume")["state"] == "listening"


def test_the_commands_of_the_command_line(shared_daemon, tmp_path):
    daemon, flags = shared_daemon, shared_daemon.flags
    run("sensitivity", 0, *flags)
    assert daemon.say(ON) == []
    daemon.ask("sensitivity", value=0.5)
    assert "paused" in run("pause", *flags).stdout
    assert json.loads(run("status", "--json", *flags).stdout)["state"] == "paused"
    run("resume", *flags)
    assert daemon.say(ON) == [ON]
    clip = daemon.detections[-1].clip
    assert run("clips", *flags).stdout.startswith(clip)
    run("clips", "--save", clip, *flags, cwd=tmp_path)
    assert (tmp_path / f"{clip}.wav").read_bytes() == daemon.ask("audio", id=clip)["wav"]
    assert "harken listen" in refusal("status", "--publish", f"ipc://{tmp_path}/nobody")


def test_clips_are_bounded_and_hold_the_command(shared_daemon, small_model):
    before = small_model.read_bytes()
    assert shared_daemon.say(*[DOOR] * 25) == [DOOR] * 25
    held = [clip["id"] for clip in shared_daemon.ask("clips")["clips"] if clip["type"] == "detection"]
    assert held == [found.clip for found in shared_daemon.detections[::-1][: clips.MOST["detection"]]]
    with wave.open(io.BytesIO(shared_daemon.ask("audio", id=held[0])["wav"])) as wav:
        assert heard(harken.load(small_model), scene(from_pcm(wav.readframes(10**6)))) == [DOOR]
    assert "no longer" in str(shared_daemon.refused("keep", clips=[shared_daemon.detections[-25].clip]))
    assert small_model.read_bytes() == before


def test_levels_flow_only_while_somebody_wants_them(shared_daemon):
    def levels_sent():
        shared_daemon.feed(silence(0.1))
        shared_daemon.say(ON)
        last = [n for n, message in enumerate(shared_daemon.messages) if isinstance(message, wire.Detection)][-2:]
        return any(isinstance(message, wire.Level) for message in shared_daemon.messages[last[0] : last[1]])

    shared_daemon.say(ON)
    assert not levels_sent()
    with subscribe(shared_daemon.endpoint, wire.topic("level")):
        until(levels_sent)
    until(lambda: not levels_sent())


def test_marking_wrong_keeps_the_latest_detection_and_it_no_longer_fires(daemon, model):
    assert daemon.say(ON) == [ON]
    assert ON in run("mark", "wrong", *daemon.flags).stdout
    assert len(store.read(model).catalogue.entries[ON].wrong) == 1
    assert daemon.ask("clips")["clips"][0]["kept"] == "wrong"
    assert daemon.say(ON, OFF) == [OFF]


def test_a_correction_is_in_use_before_it_is_saved_and_is_taken_back_if_it_cannot_be(daemon, model):
    assert daemon.say(ON) == [ON]
    clip, before = daemon.ask("clips")["clips"][0]["id"], model.read_bytes()
    (model.parent / f".{model.name}.partial").mkdir()  # where the new file would be written
    assert daemon.refused("keep", clips=[clip], wrong=True).reason == "unwritable"
    assert "listening with the correction" in daemon.log
    assert (daemon.say(ON), model.read_bytes()) == ([ON], before)


def test_recording_keeping_and_removing_leave_the_listener_small_and_hearing(daemon, model, tmp_path):
    label, takes = "../../اقفل <b>", []
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(daemon.refused, "record")
        daemon.expect(wire.Status, state="recording")
        assert daemon.refused("record").code == "busy"
        daemon.ask("cancel")
        assert "cancelled" in str(waiting.result())
        for take in (1, 2):
            waiting = pool.submit(daemon.ask, "record")
            until(lambda: daemon.ask("status")["state"] == "recording")
            assert daemon.feed(scene(said("lights off", take), gap=1.0)) == []
            takes.append(waiting.result()["clip"]["id"])
        assert "say which" in str(daemon.refused("keep", clips=takes))

        keeping, rounds = pool.submit(daemon.ask, "keep", clips=takes, label=label), 0
        while not keeping.done():
            assert daemon.say(DOOR) == [DOOR]
            rounds += 1
            time.sleep(0.3)
    assert rounds > 1
    assert keeping.result()["added"] == 2
    assert label in store.read(model).catalogue.entries
    assert [path.name for path in tmp_path.iterdir()] == [model.name]
    assert daemon.say("lights off") == [label]
    mapped = Path(f"/proc/{daemon.process.pid}/maps").read_text()
    assert not [name for name in ("sklearn", "scipy/signal", "/av/") if name in mapped]

    (row,) = [row for row in daemon.ask("commands")["commands"] if row["label"] == label]
    assert daemon.ask("audio", id=row["takes"][0]["id"])["wav"].startswith(b"RIFF")
    assert label not in daemon.ask("remove", label=label)["labels"]
    assert daemon.ask("status")["dropped"] == 0


def test_a_commands_sensitivity_is_saved_and_the_last_command_can_go(daemon, model):
    daemon.ask("sensitivity", label=ON, value=0)
    assert daemon.say(ON, OFF) == [OFF]
    with editing(model) as contents:
        assert contents.catalogue.entries[ON].sensitivity == 0
        contents.catalogue.entries.clear()
    assert daemon.ask("reload")["labels"] == []
    assert daemon.say(OFF) == []


def test_a_mistyped_label_is_refused_and_a_mark_can_be_undone(daemon, model):
    before = model.read_bytes()
    assert daemon.say(OFF) == [OFF]
    assert f"did you mean {OFF!r}?" in refusal("mark", "right", "--label", "turn of the light", *daemon.flags)
    clips = [daemon.detections[0].clip]
    error = daemon.refused("keep", clips=clips, label="Turn Off The Lights")
    assert (error.code, error.reason, error.suggestion) == ("failed", "unknown_label", OFF)
    assert daemon.refused("keep", clips=clips, label=ON, new=True).reason == "label_taken"
    assert model.read_bytes() == before

    kept = daemon.ask("keep", clips=clips)
    assert (kept["added"], kept["unmended"], daemon.ask("clips")["clips"][0]["kept"]) == (1, [], "right")
    daemon.ask("set", label=DOOR, fires="alone")
    assert [change["id"] for change in daemon.ask("history")["changes"][:2]] == [kept["change"] + 1, kept["change"]]
    daemon.ask("undo", change=kept["change"])
    assert daemon.ask("clips")["clips"][0]["kept"] == ""
    assert "door" in daemon.ask("rename", label=DOOR, to="door")["labels"]
    assert daemon.say(DOOR) == ["door"]
    rows = {row["label"]: row for row in daemon.ask("commands")["commands"]}
    assert (len(rows[OFF]["takes"]), rows["door"]["fires"]) == (3, "alone")


def test_marking_a_take_wrong_says_that_it_still_fires(daemon, model):
    take = store.read(model).catalogue.entry(DOOR).takes[1]
    assert daemon.feed(scene(said(DOOR, 2), gap=1.0)) == [DOOR]
    result = run("mark", "wrong", *daemon.flags, check=False)
    assert daemon.feed(scene(said(DOOR, 2), gap=1.0)) == [DOOR]
    assert (result.returncode, result.stdout) == (1, "")
    assert f"still fires “{DOOR}”, because it is too like the take {take.name}" in result.stderr


def test_the_daemon_needs_no_model_and_outlives_one(tmp_path):
    def teach(label):
        with ThreadPoolExecutor() as pool:
            recording = pool.submit(run, "record", label, "--takes", 1, *daemon.flags)
            until(lambda: daemon.ask("status")["state"] == "recording")
            daemon.feed(scene(said(label), gap=1.0))
        assert f"Added 1 take to the new label “{label}”" in recording.result().stdout

    with Listener(model := tmp_path / "new/model", "--fast") as daemon:
        assert "there is no model" in daemon.expect(wire.Status, state="listening", labels=[]).detail
        assert daemon.refused("undo").reason == "no_model"
        teach(DOOR)
        assert (daemon.say(DOOR), daemon.ask("status")["detail"]) == ([DOOR], "")
        model.unlink()
        until(lambda: daemon.ask("status")["labels"] == [])
        teach(ON)
        assert daemon.say(DOOR, ON) == [ON]
    assert list(store.read(model).catalogue.entries) == [ON]
