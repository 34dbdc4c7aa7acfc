import asyncio
import contextlib
import json
import socket
import subprocess
import threading

import numpy as np
import pytest
import soxr
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.error import Error
from wyoming.event import async_read_event
from wyoming.info import Describe, Info
from wyoming.wake import Detect, Detection, NotDetected

import harken
from harken import Detector
from harken.audio.convert import to_pcm
from harken.editing import edits
from harken.editing.applying import apply
from harken.errors import HarkenError
from harken.service import logs
from harken.wyoming.server import WakeServer, _Connection
from support.models import editing
from support.processes import PATIENCE, refusal, running
from support.sentences import typed
from support.speech import COMMANDS, bare, detections, said, scene


def serving(test, model, **options):
    """Run `test(port)` against a server on the same loop."""

    async def main():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            server = asyncio.create_task(WakeServer(model, **{"connections": 8} | options).serve(listener))
            async with asyncio.timeout(PATIENCE):
                await test(listener.getsockname()[1])
            server.cancel()
            await asyncio.wait([server])

    asyncio.run(main())


def chunks(samples, first=None):
    """10 ms each."""
    pcm = to_pcm(samples)
    return [
        AudioChunk(16_000, 2, 1, pcm[at : at + 320], None if first is None else first + at // 32)
        for at in range(0, len(pcm), 320)
    ]


async def send(client, *events):
    for event in events:
        await client.write_event(event.event())


async def describe(port):
    async with AsyncTcpClient("127.0.0.1", port) as client:
        await send(client, Describe())
        return [model.name for model in Info.from_event(await client.read_event()).wake[0].models]


async def answers(client, *events):
    """All that the server has to say, up to its answer to a final describe."""
    await send(client, *events, Describe())
    found = []
    while not Info.is_type((event := await client.read_event()).type):
        found.append(event.data["name"] if Detection.is_type(event.type) else event.type)
    return found


def test_home_assistants_order_against_the_command(shared_model, vocabulary):
    audio = scene(said("stop"), said("turn on the light"), gap=1.0)
    end = detections(vocabulary, audio)[-1].end

    async def pipeline(port):
        assert await describe(port) == COMMANDS
        for _ in range(2):  # it hangs up without an audio-stop, and comes back for the next wake word
            async with AsyncTcpClient("127.0.0.1", port) as client:
                await send(client, Detect(["turn on the light"]), AudioStart(16_000, 2, 1), *chunks(audio, 70_000))
                detection = Detection.from_event(await client.read_event())
            assert detection.name == "turn on the light"
            assert end <= (detection.timestamp - 70_000) / 1000 <= end + 1

    with running("wyoming", "--model", shared_model, "--port", 0, stderr=subprocess.PIPE, text=True) as server:
        greeting = server.stderr.readline()
        assert "127.0.0.1" in greeting
        port = int(greeting.split()[-1])
        asyncio.run(asyncio.wait_for(pipeline(port), PATIENCE))
        assert "choose another --host or --port" in refusal("wyoming", "--model", shared_model, "--port", port)
        with socket.create_connection(("127.0.0.1", port)):
            server.terminate()
            assert server.wait(PATIENCE) == 0
        assert "Traceback" not in server.stderr.read()


def test_interleaved_connections_have_their_own_state(shared_model):
    texts = ["turn on the light", "open the door", "lights off"]

    async def test(port):
        async with contextlib.AsyncExitStack() as stack:
            clients = [await stack.enter_async_context(AsyncTcpClient("127.0.0.1", port)) for _ in texts]
            for pieces in zip(*(chunks(scene(said(text), said("sentences", 3))) for text in texts), strict=False):
                for client, piece in zip(clients, pieces, strict=True):
                    await send(client, piece)
                await asyncio.sleep(0)
            assert [await answers(client, AudioStop()) for client in clients] == [[text] for text in texts]

    serving(test, shared_model)


def test_chosen_labels_unknown_names_and_a_stream_with_no_wake_word(shared_model, caplog):
    async def test(port):
        assert await describe(port) == ["lights"]
        async with AsyncTcpClient("127.0.0.1", port) as client:
            assert await answers(client, Detect(["stop"]), *chunks(scene(said("lights"), said("stop")))) == []
            assert await answers(client, *[Detect(["gone"])] * 100) == []
            assert await answers(client, Detect(), *chunks(scene(said("lights"))), AudioStop()) == ["lights"]
            others = chunks(scene(said("stop"), said("lights off")))
            assert await answers(client, *others, AudioStop()) == [NotDetected().event().type]

    serving(test, shared_model, labels=["lights"])
    assert 0 < caplog.text.count("is not a wake word here") <= logs.BURST
    with pytest.raises(HarkenError, match="no command 'hey pi'"):
        WakeServer(shared_model, connections=1, labels=["hey pi"])


def test_typed_sentences_and_recorded_commands_are_transcribed(model):
    audio = typed(dim := "set the kitchen lights to fifty percent")
    apply(
        model, edits.Type("set the {room} lights to {0..100:level} percent", "dim", lists={"room": ["kitchen", "hall"]})
    )
    apply(model, edits.Configure("stop", after="open the door"))

    async def transcribe(port, samples, language="en-GB"):
        async with AsyncTcpClient("127.0.0.1", port) as client:
            await send(client, Transcribe(language=language), AudioStart(16_000, 2, 1), *chunks(samples), AudioStop())
            return Transcript.from_event(await client.read_event()).text

    async def test(port):
        async with AsyncTcpClient("127.0.0.1", port) as client:
            await send(client, Describe())
            assert Info.from_event(await client.read_event()).asr[0].models[0].languages == ["en"]
        assert await transcribe(port, scene(audio)) == dim
        assert await transcribe(port, scene(bare(audio), gap=0)) == dim  # Assist starts it right after the wake word
        assert await transcribe(port, scene(said("open the door"), said("stop"))) == "stop"
        assert await transcribe(port, scene(said("stop"))) == "stop"
        assert await transcribe(port, scene(audio), "de") == ""
        assert await transcribe(port, scene(said("sentences", 3))) == ""

    serving(test, model)


def test_48_khz_stereo_in_32_bits(shared_model):
    wide = (soxr.resample(scene(said("stop")), 16_000, 48_000).repeat(2) * 2.0**31).astype("<i4")

    async def test(port):
        async with AsyncTcpClient("127.0.0.1", port) as client:
            pieces = [AudioChunk(48_000, 4, 2, part.tobytes()) for part in np.array_split(wide.reshape(-1, 2), 20)]
            assert await answers(client, AudioStart(48_000, 4, 2), *pieces, AudioStop()) == ["stop"]

    serving(test, shared_model)


def test_an_open_stream_follows_the_model_and_survives_a_damaged_one(model, caplog):
    async def test(port):
        async with AsyncTcpClient("127.0.0.1", port) as client:
            audio = chunks(scene(said("stop"), said("open the door"), gap=1.0))
            assert await answers(client, *audio) == ["stop", "open the door"]
            with editing(model) as contents:
                del contents.catalogue.entries["stop"]
            while "stop" in await describe(port):
                await asyncio.sleep(0.1)
            model.write_bytes(b"damaged")
            while "keeping the model" not in caplog.text:
                await asyncio.sleep(0.1)
            assert await answers(client, *audio) == ["open the door"]

    serving(test, model)


def line(kind, **fields):
    return json.dumps({"type": kind, **fields}).encode() + b"\n"


def test_bad_events_get_an_error_and_harm_nobody(shared_model, caplog):
    audio = {"rate": 16_000, "width": 2, "channels": 1}
    cases = [
        (line("audio-chunk", data=audio, payload_length=1 << 40), "too large"),
        (line("detect", data_length=1 << 30), "too large"),
        (b"x" * 70_000 + b"\n{", "not a Wyoming event"),
        (b"GET / HTTP/1.1\r\n\r\n", "not a Wyoming event"),
        (b"[1]\n", "not a Wyoming event"),
        (b"[" * 9_000 + b"\n", "not a Wyoming event"),
        (line("detect", payload_length="3"), "not a Wyoming event"),
        (line("detect", payload_length=-30), "not a Wyoming event"),
        (line("detect", data_length=3) + b"[1]", "not a Wyoming event"),
        (line("detect", data={"names": "stop"}), "malformed"),
        (line("audio-chunk"), "malformed"),
        (line("audio-chunk", data=audio | {"width": 0}), "malformed"),
        (line("audio-chunk", data=audio | {"rate": 1}), "cannot use"),
        (line("audio-chunk", data=audio | {"rate": 10**400}), "malformed"),
        (line("audio-chunk", data=audio | {"channels": 10**400}), "cannot use"),
        (line("audio-chunk", data=audio | {"timestamp": float("nan")}), "not a Wyoming event"),
        (line("audio-chunk", data=audio | {"timestamp": float("inf")}), "not a Wyoming event"),
        (line("audio-chunk", data=audio | {"\ud800": 1}), "not a Wyoming event"),
        (line("ping", data={"text": "\ud800"}), "not a Wyoming event"),
        (line("audio-chunk", data=audio | {"timestamp": 1e300}), "malformed"),
        (line("ping", data_length=10) + b'{"a": "\xff"}', "not a Wyoming event"),
        (line("ping", data_length=9_005) + b'{"a":' + b"[" * 9_000, "not a Wyoming event"),
        (line("audio-chunk", data=audio | {"channels": 0}), "cannot use"),
        (line("audio-chunk", data=audio, payload_length=3) + b"abc", "whole samples"),
    ]

    async def test(port):
        for message, complaint in cases:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(message)
            assert complaint in (await reader.read()).decode(), message[:80]
            writer.close()
        assert await describe(port) == COMMANDS

    serving(test, shared_model)
    assert "Traceback" not in caplog.text


def test_a_client_that_is_slow_to_read_gets_every_answer_and_holds_nobody_up(shared_model):
    async def test(port):
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=1 << 17)
        writer.write(line("ping", data={"text": "x" * 60_000}) * 400)  # more than the kernel buffers
        await asyncio.sleep(0.5)
        assert await describe(port) == COMMANDS
        assert [(await async_read_event(reader)).type for _ in range(400)] == ["pong"] * 400
        writer.close()

    serving(test, shared_model)


async def one_by_one(client, events):
    """As a live stream comes: the server gets a turn after each."""
    for event in events:
        await send(client, event)
        await asyncio.sleep(0.001)


def test_a_live_stream_is_read_once_a_step_and_heard_no_later(shared_model, vocabulary, monkeypatch):
    audio, detector, reads = scene(said("stop"), gap=1.0), Detector(vocabulary), []
    pieces = enumerate(audio[: len(audio) // 160 * 160].reshape(-1, 160), 1)
    needed = next(n for n, piece in pieces if any(type(e) is harken.Detection for e in detector.push(piece)))
    read = _Connection.buffer_updated
    monkeypatch.setattr(_Connection, "buffer_updated", lambda *both: reads.append(read(*both)))
    monkeypatch.setattr("harken.wyoming.server._STEP_WITHIN_SECONDS", 2 * PATIENCE)

    async def test(port):
        async with AsyncTcpClient("127.0.0.1", port) as client:
            await one_by_one(client, chunks(audio)[:needed])
            assert Detection.from_event(await client.read_event()).name == "stop"
        assert len(reads) < needed / 4

    serving(test, shared_model)


def test_uneven_chunks_are_never_waited_for(shared_model, monkeypatch):
    monkeypatch.setattr("harken.wyoming.server._STEP_WITHIN_SECONDS", 2 * PATIENCE)

    async def test(port):
        async with AsyncTcpClient("127.0.0.1", port) as client:
            await one_by_one(client, [AudioChunk(16_000, 2, 1, bytes(size)) for size in (1024, 48) * 10])
            assert await answers(client) == []

    serving(test, shared_model)


def test_a_changed_model_is_warmed_up_away_from_the_streams(model, monkeypatch):
    threads = []
    monkeypatch.setattr(Detector, "warm_up", lambda _: threads.append(threading.current_thread()))

    async def test(port):
        apply(model, edits.Rename("stop", "halt"))
        while "halt" not in await describe(port):
            await asyncio.sleep(0.05)

    serving(test, model)
    assert [thread is threading.current_thread() for thread in threads] == [True, False]


@pytest.mark.parametrize(("opening", "answer"), [(Detect(), "not-detected"), (Transcribe(), "transcript")])
def test_a_stream_that_stops_within_a_step_is_answered(shared_model, monkeypatch, opening, answer):
    if answer == "transcript":  # somebody waits for that one
        monkeypatch.setattr("harken.wyoming.server._STEP_WITHIN_SECONDS", 2 * PATIENCE)

    async def test(port):
        async with AsyncTcpClient("127.0.0.1", port) as client:
            await one_by_one(client, [opening, *chunks(np.zeros(160 * 18)), AudioStop()])
            assert (await client.read_event()).type == answer

    serving(test, shared_model)


def test_connections_are_capped_and_an_idle_one_gives_up_its_place(shared_model):
    async def test(port):
        async with AsyncTcpClient("127.0.0.1", port) as first, AsyncTcpClient("127.0.0.1", port) as second:
            assert "--connections" in Error.from_event(await second.read_event()).text
            assert await first.read_event() is None
        assert await describe(port) == COMMANDS

    serving(test, shared_model, connections=1, idle=1.0)
