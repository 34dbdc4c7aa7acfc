import io

import numpy as np
import pytest
from wyoming.audio import AudioChunk
from wyoming.event import write_event
from wyoming.ping import Ping

from harken.wyoming.framing import Framer


def encoded(*messages):
    out = io.BytesIO()
    for message in messages:
        write_event(message.event(), out)
    return out.getvalue()


def by_format(events):
    """Each other event, and each byte of audio with its rate."""
    return [one for e in events for one in ([(e.data["rate"], byte) for byte in e.payload] if e.payload else [e.type])]


@pytest.mark.parametrize("seed", range(20))
def test_joined_chunks_hold_the_same_audio_in_the_same_formats(seed):
    rng, sent = np.random.default_rng(seed), []
    for _ in range(12):
        rate, size, stamped = int(rng.choice([16_000, 48_000])), int(rng.choice([4, 6])), rng.random() < 0.8
        for _ in range(rng.integers(12)):
            sent.append(AudioChunk(rate, 2, 1, rng.bytes(size), 3 * len(sent) if stamped else None))
        sent += [Ping()] * (rng.random() < 0.3)
    framer, taken, stream = Framer(), [], io.BytesIO(encoded(*sent))
    while piece := stream.read(rng.integers(1, 900)):
        framer.unread += piece
        while event := framer.next(20):
            taken.append(event)
    assert by_format(taken) == by_format(message.event() for message in sent)
    assert len(taken) < len(sent)
    assert max(len(event.payload) for event in taken) <= 24


def test_a_joined_chunk_has_the_timestamp_of_the_one_that_completes_it():
    framer = Framer()
    framer.unread += encoded(*(AudioChunk(16_000, 2, 1, bytes(320), time) for time in range(100, 200, 10)))
    assert [framer.next(1_000).data["timestamp"] for _ in range(4)] == [100, 140, 180, 190]


def test_chunks_that_come_in_pieces_are_known_to_be_steady():
    framer, chunk = Framer(), encoded(AudioChunk(16_000, 2, 1, bytes(320), 100))
    for byte in chunk * 9:
        assert framer.spare_bytes(2_560) == 0
        framer.unread.append(byte)
        framer.next(2_560)
    assert framer.spare_bytes(2_560) == 7 * len(chunk)
