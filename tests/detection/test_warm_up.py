"""A kernel that is first needed while listening may have to be compiled, and seconds of audio are lost meanwhile."""

import subprocess
import sys

import numpy as np
import pytest

from naive_sequences import knocks
from support.models import add_take, editing
from support.sentences import typed
from support.sounds import ALARM, played
from support.speech import said, scene

PROGRAM = """
import gc, sys
import numpy as np
import harken
from numba.core.dispatcher import Dispatcher

def loaded():
    kernels = (one for one in gc.get_objects() if issubclass(type(one), Dispatcher))
    return {(kernel.__name__, str(signature)) for kernel in kernels for signature in kernel.signatures}

vocabulary, audio = harken.load(sys.argv[1]), np.load(sys.argv[2])
harken.Detector(vocabulary).warm_up()
ready, read_only = loaded(), np.frombuffer(audio.tobytes(), np.float32)
unaligned, strided = np.frombuffer(b"-" + audio.tobytes(), np.float32, offset=1), audio.repeat(2)[::2]
for block in audio, read_only, read_only[:, None], unaligned, strided, audio.astype(float):
    detector = harken.Detector(vocabulary)
    print(*sorted(e.label for e in detector.push(block) + detector.flush() if type(e) is harken.Detection), sep=",")
print(bool(ready), loaded() - ready)
"""


@pytest.mark.parametrize("label", ["lights off", "dim", "alarm", "knock"])
def test_after_it_no_audio_in_any_form_needs_another_kernel(label, shared_model, shared_house, tmp_path):
    """Each recogniser is alone in its model, so that none leans on what another has loaded."""
    rng, sounds = np.random.default_rng(0), tmp_path / "sounds"
    clips = {"alarm": [played(ALARM, n) for n in range(4)], "knock": [knocks(rng) for _ in range(4)]}
    if label in clips:
        with editing(sounds, create=True) as model:
            for n, clip in enumerate(clips[label][1:]):
                add_take(model, label, clip, f"{n}.wav", "sound")
    path, audio = {
        "lights off": (shared_model, said("lights off")),
        "dim": (shared_house, typed("set the kitchen lights to fifty percent")),
    }.get(label) or (sounds, clips[label][0])
    np.save(tmp_path / "audio.npy", scene(audio, gap=2))
    output = subprocess.check_output([sys.executable, "-c", PROGRAM, path, tmp_path / "audio.npy"], text=True)
    assert output.splitlines() == [label] * 6 + ["True set()"]
