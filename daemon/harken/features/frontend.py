"""The choice of features: MFCCs through the encoder, or plain."""

import functools
from typing import NamedTuple

import numpy as np

import harken_data
from harken.arrays import Floats
from harken.features import FRAME_SAMPLES, STEP_SAMPLES, Features, encoder
from harken.features.contrast import contrast, new_trackers
from harken.features.gate import levels_of
from harken.features.mfcc import BANDS, Mfcc, cosine_basis
from harken.features.outputs import VOICE_DIMENSIONS, Cue, Lateness
from harken.native.dense import multiply, pack

WEIGHTS = harken_data.FOLDER / "encoder.npz"


@functools.cache
def _tables() -> encoder.Tables:
    with np.load(WEIGHTS) as weights:
        return encoder.tables(weights)


class PlainMfcc:
    """Liftered coefficients 1 to 16 as unit vectors, with the encoder's interface."""

    dimensions = 16
    lateness = Lateness(0, 0, 0)

    def __init__(self) -> None:
        self._to_bands = pack(cosine_basis().T)
        self._to_cepstra = pack(cosine_basis()[:, 1:17] * np.sqrt(np.arange(1, 17, dtype=np.float32)))
        self._trackers = new_trackers()

    def push(self, cepstra: Floats, ripples: Floats) -> tuple[Floats, Floats]:
        bands = np.empty((len(cepstra), 48), np.float32)
        multiply(cepstra, self._to_bands, bands)
        contrasts = np.empty((len(cepstra), BANDS, 2), np.float32)
        contrast(bands, self._trackers, contrasts)
        pairs = contrasts[::2] + contrasts[1::2]
        frames = np.empty((len(pairs), self.dimensions), np.float32)
        multiply(np.ascontiguousarray(pairs[:, :, 0]), self._to_cepstra, frames)
        frames /= np.linalg.norm(frames, axis=1, keepdims=True) + np.float32(1e-3)
        cues = np.zeros((len(frames), len(Cue)), np.float32)
        # Speech is whatever lifts a quarter of the bands 12 dB above their floors.
        speech = 4 * (np.sort(pairs[:, :, 1])[:, -BANDS // 4] - np.float32(0.5))
        cues[:, Cue.SPEECH] = cues[:, Cue.SPEECH_IN_HINDSIGHT] = speech
        cues[:, Cue.CLARITY] = 0.5  # it cannot tell
        return frames, cues


class Frontend:
    """Turns one stream's samples into frames."""

    def __init__(self, features: Features) -> None:
        self._mfcc = Mfcc()
        self._reduce = encoder.Encoder(_tables()) if features == "encoder" else PlainMfcc()
        self.dimensions = self._reduce.dimensions
        self.lateness = self._reduce.lateness
        self.cepstra = np.zeros((0, BANDS), np.float32)  # of the last push

    def push(self, steps: Floats) -> tuple[Floats, Floats]:
        """(frames, dimensions) and (frames, len(Cue)), each as late as `lateness` says."""
        self.cepstra, ripples = self._mfcc.push_with_ripple(steps)
        return self._reduce.push(self.cepstra, ripples)


def dimensions(features: Features) -> int:
    return Frontend(features).dimensions


@functools.cache
def parts(features: Features) -> tuple[tuple[int, float], ...]:
    """The width and the greatest length of each part of a frame. The first is what is said, and the rest the voice."""
    if features == "mfcc":
        return ((PlainMfcc.dimensions, 1.0),)
    said = dimensions(features) - VOICE_DIMENSIONS, (1 - encoder.VOICE_SHARE) ** 0.5
    return said, (VOICE_DIMENSIONS, encoder.VOICE_SHARE**0.5)


def weighting(features: Features) -> Floats:
    """Multiply a mean of frames by this to make a template, which heeds what is said and not the voice.

    No frame then has a product with it above 1, so no cost is negative.
    """
    (width, length), *_ = parts(features)
    return np.pad(np.full(width, length**-2, np.float32), (0, dimensions(features) - width))


class Heard(NamedTuple):
    """A stretch of audio as the matcher sees it. Row n of each array describes the same 20 ms."""

    frames: Floats
    cues: Floats
    levels: Floats  # dBFS

    @property
    def speech(self) -> Floats:
        """Logits that the nearest voice is speaking."""
        return self.cues[:, Cue.SPEECH_IN_HINDSIGHT]


def hear(samples: Floats, features: Features) -> Heard:
    """Run a whole clip through a fresh front end."""
    frontend, count = Frontend(features), len(samples) // FRAME_SAMPLES
    extra = max(late := frontend.lateness) * FRAME_SAMPLES
    steps = np.pad(samples, (0, extra + -(len(samples) + extra) % STEP_SAMPLES))
    frames, cues = frontend.push(steps)
    on_time = np.stack([cues[late.of(cue) :][:count, cue] for cue in Cue], axis=1)
    return Heard(frames[late.frames :][:count], on_time, levels_of(steps)[:count])
