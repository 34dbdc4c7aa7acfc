import asyncio
import contextlib
import json
import signal
import subprocess
import sys
import time

import pytest

from harken.service import keys
from harken_client import (
    AsyncSubscriber,
    Detection,
    Gap,
    NearMiss,
    Restarted,
    Silent,
    Stale,
    Status,
    Subscriber,
    Unreadable,
)
from harken_client.clock import DaemonClock
from harken_client.connection import Arrival
from harken_client.rooms import Rooms
from support.daemons import until
from support.processes import PATIENCE, expect, free_endpoint, refusal, running
from support.rooms import ScriptedRoom, real_room
from support.speech import hiss, said, scene


@contextlib.contextmanager
def subscribed(*rooms, **options):
    notices = []
    options = {"dead_after": PATIENCE} | options
    with Subscriber(*(room.endpoint for room in rooms), on_notice=notices.append, **options) as subscriber:
        for room in rooms:
            room.await_subscriber(lambda: subscriber.receive(0))
            room.status()
            expect(subscriber, Status, daemon=room.name)
        subscriber.notices = notices
        yield subscriber


def labels_so_far(subscriber, room):
    room.status("paused")
    labels = []
    while not isinstance(message := subscriber.receive(PATIENCE), Status):
        labels.append(message.label)
    return labels


def noticed(subscriber, kind):
    def look():
        subscriber.receive(0.05)
        return next((notice for notice in subscriber.notices if isinstance(notice, kind)), None)

    return until(look)


def test_the_label_filter_is_exact_and_leaves_no_gaps(room):
    with subscribed(room, labels=["lights", "cafe\u0301"]) as subscriber:
        for label in ("lights off", "lights", "stop", "café"):
            room.hear(label)
        assert labels_so_far(subscriber, room) == ["lights", "café"]
        assert subscriber.notices == []


def test_iterating_never_gives_a_near_miss(room):
    with subscribed(room, also=[NearMiss]) as subscriber:
        room.hear("first", cls=NearMiss)
        assert expect(subscriber, NearMiss).label == "first"
        room.hear("second", cls=NearMiss)
        room.hear("third")
        assert next(iter(subscriber)).label == "third"


def test_gaps_are_reported_once_even_if_no_detection_follows(room):
    with subscribed(room) as subscriber:
        room.hear("a", lost=True)
        room.hear("b", lost=True)
        room.hear("c")
        room.hear("d", lost=True)
        assert labels_so_far(subscriber, room) == ["c"]
        room.hear("e")
        assert labels_so_far(subscriber, room) == ["e"]
        assert subscriber.notices == [Gap(room.endpoint, "kitchen", "detection", n) for n in (2, 1)]


def test_what_came_before_subscribing_is_no_gap(room):
    room.hear("earlier")
    with subscribed(room) as subscriber:
        assert subscriber.notices == []


def test_a_restart_is_reported_and_the_new_run_is_heard(room):
    room.born -= 1e6
    with subscribed(room) as subscriber:
        room.close()
        with ScriptedRoom(endpoint=room.endpoint) as again:
            again.await_subscriber(lambda: subscriber.receive(0))
            again.hear("lights")
            assert labels_so_far(subscriber, again) == ["lights"]
        assert subscriber.notices == [Restarted(room.endpoint, "kitchen")]


def test_silence_is_reported_once_and_the_daemon_is_heard_again(room):
    with subscribed(room, dead_after=1) as subscriber:
        assert noticed(subscriber, Silent).endpoint == room.endpoint
        subscriber.notices.clear()
        assert subscriber.receive(1.5) is None
        assert subscriber.notices == []
        until(lambda: room.status() or subscriber.receive(0.05))


def test_the_default_notice_is_a_log_line(caplog):
    with Subscriber(endpoint := free_endpoint(), dead_after=0.5) as subscriber:
        until(lambda: subscriber.receive(0.05) or caplog.messages)
    assert caplog.messages[0].startswith(f"nothing from {endpoint} ")


def test_a_command_that_was_late_on_the_way_is_dropped(room):
    with subscribed(room) as subscriber:
        room.hear("old", late=60)
        room.hear("new")
        assert labels_so_far(subscriber, room) == ["new"]
        (stale,) = subscriber.notices
        assert (type(stale), stale.detection.label) == (Stale, "old")
        assert stale.age == pytest.approx(60, abs=5)


@pytest.mark.parametrize(("max_age", "expected"), [(1, []), (None, ["old"])])
def test_a_command_that_waited_for_a_stalled_subscriber_is_dropped(room, max_age, expected):
    with subscribed(room, max_age=max_age) as subscriber:
        room.hear("old")
        time.sleep(1.1 if max_age else 0)
        assert labels_so_far(subscriber, room) == expected


def test_the_last_words_of_a_daemon_that_was_never_read_are_not_fresh(room):
    notices = []
    with Subscriber(room.endpoint, max_age=0.5, on_notice=notices.append) as subscriber:
        room.await_subscriber()
        room.hear("old")
        time.sleep(0.6)
        assert until(lambda: subscriber.receive(0.05) or notices) is notices
    assert isinstance(notices[0], Stale)


@pytest.mark.parametrize("jump", [-4e7, 4e7])
def test_row_19_setting_the_clocks_loses_nothing(room, monkeypatch, jump):
    with subscribed(room) as subscriber:
        room.wall_clock_error = jump
        room.hear("after the daemon's jump")
        assert labels_so_far(subscriber, room) == ["after the daemon's jump"]
        monkeypatch.setattr(time, "time", lambda real=time.time: real() - 3 * jump)
        room.hear("after ours")
        assert labels_so_far(subscriber, room) == ["after ours"]
        assert subscriber.notices == []


@pytest.mark.parametrize("drift", [-5e-4, 5e-4])
def test_clocks_that_drift_for_a_day_do_not_age_a_command(drift):
    clock = DaemonClock()
    for now in range(0, 86_400, 2):
        clock.observe(now * (1 + drift), now)
    assert clock.sent(now * (1 + drift)) == pytest.approx(now, abs=0.01)


def test_a_daemon_whose_machine_slept_is_trusted_again():
    clock = DaemonClock()
    clock.observe(0, 0)
    for uptime in range(2, 18, 2):
        clock.observe(uptime, uptime + 3600)
    assert clock.sent(uptime) == uptime + 3600


def test_an_unreadable_endpoint_does_not_silence_another(room, hall):
    with subscribed(room, hall) as subscriber:
        for _ in range(3):
            room.socket.send_multipart([b"status\0", b"\xc1"])
        assert noticed(subscriber, Unreadable).endpoint == room.endpoint
        hall.hear("lights")
        assert expect(subscriber, Detection).daemon == "hall"
        assert len(subscriber.notices) == 1


def test_row_18_the_best_room_is_delivered_once(room, hall):
    with subscribed(room, hall, best=True) as subscriber:
        room.hear("lights", 0.6)
        hall.hear("lights", 0.9)
        room.hear("only here")
        time.sleep(0.2)
        heard = [expect(subscriber, Detection) for _ in range(2)]
        assert [(event.label, event.daemon) for event in heard] == [("lights", "hall"), ("only here", "kitchen")]
        assert subscriber.receive(0.4) is None


@pytest.mark.parametrize(
    ("reports", "winners"),
    [
        ([("a", 0, 0.6), ("b", 0.1, 0.7), ("c", 0.2, 0.65)], ["b"]),
        ([("a", 0, 0.6), ("b", 1, 0.9)], ["a"]),  # too late to win, but still the same command
        ([("a", 0, 0.6), ("b", 2, 0.9)], ["a", "b"]),
        ([("a", 0, 0.6), ("a", 0.9, 0.6)], ["a", "a"]),
        ([("a", 0, 0.6), ("a", 1, 0.6), ("b", 1.1, 0.9)], ["a", "b"]),
    ],
)
def test_which_reports_are_one_command(reports, winners):
    class Report:
        label, distance = "lights", 0.2

    rooms, decided = Rooms(3), []
    for endpoint, sent, confidence in reports:
        decided.append(rooms.decide(sent))
        Report.confidence = confidence
        rooms.add(Arrival(endpoint, None, sent), Report)
    assert [arrival.endpoint for arrival in [*decided, rooms.decide(99)] if arrival] == winners


def test_asyncio_waits_without_blocking_and_survives_cancelling(room):
    async def main():
        async with AsyncSubscriber(room.endpoint, dead_after=PATIENCE) as subscriber:
            room.await_subscriber()
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(subscriber.receive(), 0.1)
            asyncio.get_running_loop().call_later(0.1, room.hear, "lights")
            async with asyncio.timeout(PATIENCE):
                async for detection in subscriber:
                    return detection.label

    assert asyncio.run(main()) == "lights"


def test_real_daemons_best_room_and_a_frozen_one(shared_model, monkeypatch):
    for name in ("WAIT", "SAME"):  # on a loaded machine, one daemon can be seconds behind the other
        monkeypatch.setattr(f"harken_client.rooms.{name}", PATIENCE)
    audio = scene(said("turn on the light"), gap=1.0)
    with real_room(shared_model, "near") as near, real_room(shared_model, "far") as far:
        notices, seen = [], set()
        options = {"best": True, "max_age": None, "dead_after": 4, "on_notice": notices.append}
        with Subscriber(near.endpoint, far.endpoint, **options) as subscriber:
            until(lambda: seen.add(expect(subscriber, Status).daemon) or len(seen) == 2)
            with Subscriber(near.endpoint, far.endpoint, max_age=None) as every:
                seen.clear()
                until(lambda: seen.add(expect(every, Status).daemon) or len(seen) == 2)
                far.hear(audio + hiss(len(audio) / 16_000, -45))
                near.hear(audio)
                winner = expect(subscriber, Detection)
                both = [expect(every, Detection) for _ in range(2)]
            assert {event.daemon for event in both} == {"near", "far"}
            assert winner == max(both, key=lambda event: (event.confidence, -event.distance))
            notices.clear()
            far.send_signal(signal.SIGSTOP)
            while not any(isinstance(notice, Silent) and notice.daemon == "far" for notice in notices):
                assert not isinstance(subscriber.receive(0.1), Detection)
            far.send_signal(signal.SIGCONT)
            expect(subscriber, Status, daemon="far")


def test_keys_and_a_key_that_is_allowed_later(shared_model, tmp_path, hall):
    client = keys.make(tmp_path, "laptop", control=False)
    (allowed := tmp_path / "allowed/laptop.key").rename(aside := tmp_path / "aside")
    with real_room(shared_model, "locked", "--keys", tmp_path) as room:
        with Subscriber(room.endpoint, keys=keys.make(tmp_path, "other", control=False)) as other:
            expect(other, Status)
        notices, folders = [], {room.endpoint: client}
        with Subscriber(room.endpoint, hall.endpoint, keys=folders, dead_after=1.5, on_notice=notices.append) as both:
            while not any(notice.endpoint == room.endpoint for notice in notices):
                assert both.receive(0.1) is None
            until(lambda: hall.status() or both.receive(0.05))
            aside.rename(allowed)
            expect(both, Status, daemon="locked")


def test_watch_finds_the_configured_daemon_and_prints_detections_and_notices(room, tmp_path, monkeypatch):
    (tmp_path / "config").write_text(f'publish = "{room.endpoint}"')
    monkeypatch.setenv("HARKEN_CONFIG", str(tmp_path / "config"))
    with running("watch", "--json", stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watch:
        room.await_subscriber()
        room.status()
        assert json.loads(watch.stdout.readline())["state"] == "listening"
        room.hear("missed", lost=True)
        room.hear("lights")
        assert json.loads(watch.stdout.readline())["label"] == "lights"
        assert "Waiting" in watch.stderr.readline()
        assert watch.stderr.readline().startswith("lost 1 detection")


def test_bad_endpoints_and_keys_get_one_line(tmp_path):
    assert "not an endpoint" in refusal("watch", "kitchen:5577")
    assert "harken keys" in refusal("watch", free_endpoint(), "--keys", tmp_path)


def test_the_library_imports_only_its_two_dependencies():
    code = "import sys; old = set(sys.modules); from harken_client import *; print(*set(sys.modules) - old)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    packages = {name.partition(".")[0] for name in modules if "cython" not in name and not name.startswith("_")}
    assert packages - sys.stdlib_module_names == {"harken_client", "msgpack", "zmq"}
