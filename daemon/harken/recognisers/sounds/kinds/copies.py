"""A clip as the listener might meet it: in other rooms and noises, through other microphones, higher or lower."""

import numpy as np
import scipy.fft
import soxr
from numpy.random import Generator

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.acoustics import equaliser, room, steady_noise
from harken.features import STEP_SAMPLES
from harken.features.gate import levels_of
from harken.features.mfcc import Mfcc, cosine_basis
from harken.features.sound_frames import loudest
from harken.recognisers.sounds.kinds import tuning
from harken.recognisers.sounds.kinds.windows import Window, windows_of

_LEAD_SAMPLES, _TAIL_SAMPLES = SAMPLE_RATE // 2, SAMPLE_RATE
_LOUDEST_RMS = 0.1  # of a frame


def _sound_and_noise(rng: Generator, clip: Floats, altered: bool, octaves: float) -> tuple[Floats, Floats]:
    clip = clip - clip.mean()
    if altered:
        clip = soxr.resample(clip, SAMPLE_RATE * 2 ** rng.uniform(-octaves, octaves), SAMPLE_RATE, quality="LQ")
    size = scipy.fft.next_fast_len(_LEAD_SAMPLES + len(clip) + _TAIL_SAMPLES, real=True)
    samples = np.pad(clip, (_LEAD_SAMPLES, size - _LEAD_SAMPLES - len(clip)))
    if altered:
        spectrum = scipy.fft.rfft(samples) * equaliser(rng, size // 2 + 1, 3)
        if rng.random() < 0.7:
            echoes = scipy.fft.rfft(room(rng, rng.uniform(0.2, 1), rng.uniform(-5, 8)), size) - 1
            spectrum *= 1 + echoes * equaliser(rng, len(echoes), 4, -1)  # walls colour them
        samples = scipy.fft.irfft(spectrum, size)
    below = rng.uniform(tuning.CLEAR_DB, 50) if altered else 60
    sound = np.asarray(samples * (_LOUDEST_RMS / (loudest(samples) + 1e-12)), np.float32)
    return sound, steady_noise(rng, size) * np.float32(_LOUDEST_RMS * 10 ** (-below / 20))


def staged(rng: Generator, clip: Floats, *, altered: bool) -> Floats:
    """The clip with a room's noise before, under and after it."""
    sound, noise = _sound_and_noise(rng, clip, altered, tuning.NEAR_OCTAVES)
    return sound + noise


def _peaks(samples: Floats) -> Floats:
    """The greatest level in dB, by the gate's measure and in any one band."""
    steps = samples[: len(samples) // STEP_SAMPLES * STEP_SAMPLES]
    return np.array([levels_of(steps).max(), (Mfcc().push(steps) @ cosine_basis().T).max()])


def copy_windows(rng: Generator, clip: Floats, *, altered: bool, octaves: float = tuning.NEAR_OCTAVES) -> list[Window]:
    """Those of the loud parts of one copy, which is up to so many `octaves` faster or slower if it is altered."""
    sound, noise = _sound_and_noise(rng, clip, altered, octaves)
    # Hiss can bury a thud by one measure and rumble a sneeze by the other. A window of mere noise that was taken for
    # the sound would teach the listener to fire at an empty room.
    peaks = _peaks(sound)
    noise *= min(10 ** ((min(peaks - _peaks(noise)) - tuning.CLEAR_DB) / 20), 1)
    return [window for window in windows_of([sound + noise], hold=True) if window.level > peaks[0] - tuning.LOUD_DB]
