"""From the labelled end of a command to the subscriber. Several daemons run at once, each on a virtual microphone."""

import importlib
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import rig
from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.evaluation.labels import labels_for
from harken_client import Detection, Subscriber
from speed.inputs import Inputs, Rows, beginning, spread

_RECORDED = [f"commands-{n}" for n in range(1, 7)]
_TYPED = ["typed-phrases-1", "typed-phrases-2"]  # their sentences have no optional ending
_SECONDS = 125  # which each daemon hears
_BEFORE, _AFTER = 0.5, 0.8  # seconds of the stream that are kept around each command

_Said = list[tuple[float, float, str]]  # start, end and label


def to_the_subscriber(inputs: Inputs) -> Rows:
    names = [*_RECORDED, *_TYPED]
    streams = [_commands_only(inputs.corpus / f"scenes/{name.removeprefix('typed-')}/quiet.opus") for name in names]
    models, ready = [inputs.model(name) for name in names], threading.Barrier(len(names), timeout=600)
    with ThreadPoolExecutor(len(names)) as pool:
        delays = dict(zip(names, pool.map(lambda m, s: _listen(m, s[0], s[1], ready), models, streams), strict=True))
    for group, what, target in ((_RECORDED, "recorded commands", "250 ms, 500"), (_TYPED, "typed sentences", "350 ms")):
        found = [delay for name in group for delay in delays[name]]
        yield f"{len(found)} {what}", spread(found), target


def _commands_only(path: Path) -> tuple[Floats, _Said]:
    audio, pieces, said, at = beginning(path, 600), [], [], 0.0
    for item in labels_for(path):
        if item.label != "-" and item.start > _BEFORE and at < _SECONDS:
            pieces.append(audio[int((item.start - _BEFORE) * SAMPLE_RATE) : int((item.end + _AFTER) * SAMPLE_RATE)])
            said.append((at, at + _BEFORE + item.end - item.start, item.label))
            at += len(pieces[-1]) / SAMPLE_RATE
    return np.concatenate(pieces), said


def _listen(model: Path, audio: Floats, said: _Said, ready: threading.Barrier) -> list[float]:
    with importlib.import_module("support.virtual_microphone").VirtualMicrophone() as microphone:
        endpoint, delays = f"ipc://{microphone.folder}/events", []
        with (
            Subscriber(endpoint) as subscriber,
            rig.daemon(model, endpoint, "--device", "pulse", env=microphone.env, stderr=subprocess.DEVNULL),
        ):
            ready.wait()
            player, origin = _play(microphone, audio)
            while player.is_alive():
                if isinstance(message := subscriber.receive(0.5), Detection):
                    now = time.monotonic() - origin
                    _, end, label = max((one for one in said if one[0] + _BEFORE < now), default=said[0])
                    delays += [now - end] if label == message.label else []
    return delays


def _play(microphone: Any, audio: Floats) -> tuple[threading.Thread, float]:
    """Also returns when the audio starts, by a click before it that a second recorder with a short buffer hears."""
    marked = np.concatenate([np.zeros(3 * SAMPLE_RATE), [0.9], np.zeros(SAMPLE_RATE), audio]).astype(np.float32)
    record = ["parec", "--raw", "--rate=16000", "--channels=1", "--format=s16le", "--latency-msec=5"]
    with subprocess.Popen(record, env=microphone.env, stdout=subprocess.PIPE) as recorder:
        assert recorder.stdout
        (player := threading.Thread(target=microphone.play, args=(marked,))).start()
        while np.frombuffer(recorder.stdout.read(160), "<i2").max() < 20_000:
            pass
        origin = time.monotonic() + 1
        recorder.kill()
    return player, origin
