"""From the clips of a signal to its references, with how its copies and chance matches score."""

import functools
import heapq
from collections.abc import Iterator, Sequence

import numpy as np
import scipy.fft
from numpy.random import Generator

import harken_data
from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.acoustics import equaliser, room, steady_noise, unit
from harken.audio.files import read_file
from harken.detection.evidence import Tail
from harken.features import FRAME_SAMPLES
from harken.features.sound_frames import loudest
from harken.recognisers.sounds import tuning as sound_tuning
from harken.recognisers.sounds.chance import tail_of
from harken.recognisers.sounds.signals import tuning
from harken.recognisers.sounds.signals.agreement import Way, best_matches, clip_frames
from harken.recognisers.sounds.signals.compiled import Reference, packed, unpacked
from harken.recognisers.sounds.signals.search import Templates, matches_in
from harken.recognisers.sounds.signals.spectrum import frames_of
from harken.recognisers.sounds.signals.template import Template, loud_frames

NEGATIVES = harken_data.FOLDER / "signal_negatives.opus"


@functools.cache
def _shipped() -> tuple[Floats, Floats]:
    """Some minutes of speech, music and clatter: the samples, and their frames."""
    samples = read_file(NEGATIVES, longest=600)
    return samples, next(frames_of([samples]))


def reference(way: Way, clips: Sequence[Floats]) -> Reference:
    frames = packed(way.frames)
    template, whole = Template.of(unpacked(frames), way.warps), clip_frames(clips[way.clips[0]])[0]
    is_tune = _is_tune(template.picture.strength)
    members = _members(np.random.default_rng(0), template, [clips[n] for n in way.clips], is_tune)
    others, tail = _chance(template)
    others += map(template.picture.likeness, _lookalikes(template.picture.strength))
    loud = loud_frames(whole)
    gap = min(int(np.diff(loud).max(initial=0)), tuning.LONGEST_GAP_FRAMES)
    return Reference(frames, way.warps, packed(_chords(whole[loud])), gap, members, others, tail, is_tune)


def _is_tune(strength: Floats) -> bool:
    """Its notes tell it from others even where echoes blur its rhythm. Beeps of one pitch have only their rhythm."""
    powers = np.linalg.svd(strength**2, compute_uv=False) ** 2
    return bool(powers[1:].sum() > tuning.TUNE_SHARE * powers.sum())


def _members(rng: Generator, template: Template, clips: list[Floats], is_tune: bool) -> list[float]:
    templates, parts = Templates([template]), []
    for clip in clips:
        if match := best_matches(templates, clip_frames(clip)).get(0):
            parts.append(clip[max(match.path[0], 0) * FRAME_SAMPLES : (match.path[-1] + 1) * FRAME_SAMPLES])
    seconds, direct_db = tuning.TUNE_ROOM if is_tune else tuning.COPY_ROOM
    rooms = (room(rng, rng.uniform(*seconds), rng.uniform(*direct_db)) for _ in range(tuning.COPIES if parts else 0))
    copies = [_copy(rng, parts[n % len(parts)], response) for n, response in enumerate(rooms)]
    found = [best_matches(templates, clip_frames(copy)).get(0) for copy in copies]
    return [float(match.likeness) for match in found if match] or [1.0]


def _copy(rng: Generator, clip: Floats, response: Floats) -> Floats:
    """In another room, through another microphone, over steady noise or whatever the shipped audio holds."""
    size = scipy.fft.next_fast_len(len(clip) + 2 * SAMPLE_RATE, real=True)
    spectrum = scipy.fft.rfft(np.pad(clip - clip.mean(), (SAMPLE_RATE, 0)), size) * equaliser(rng, size // 2 + 1, 2)
    sound = scipy.fft.irfft(spectrum * scipy.fft.rfft(response, size), size)
    shipped = _shipped()[0]
    noise = unit(shipped[rng.integers(len(shipped) - size) :][:size]) if rng.random() < 0.5 else steady_noise(rng, size)
    below_db = rng.uniform(*tuning.COPY_NOISE_DB)
    return np.asarray(sound / (loudest(sound) + 1e-12) + noise / loudest(noise) * 10 ** (-below_db / 20), np.float32)


def _chance(template: Template) -> tuple[list[float], Tail | None]:
    """The best likenesses in the shipped audio, and the exponential tail that they are the start of."""
    samples, frames = _shipped()
    matches = matches_in(Templates([template.transposed(bands) for bands in tuning.TRANSPOSITIONS]), [frames])
    best = heapq.nlargest(sound_tuning.CHANCE_MATCHES + 1, (match.likeness for match in matches))
    return best, tail_of(best, len(tuning.TRANSPOSITIONS) * len(samples) / SAMPLE_RATE / 3600)


def _lookalikes(strength: Floats) -> Iterator[Floats]:
    """What another appliance might play at the same pitch: half of the notes or, for a single note, two of it."""
    rises = np.maximum(strength[tuning.ONSET_FRAMES :] - strength[: -tuning.ONSET_FRAMES], 0) ** 2
    is_rising = rises.sum(axis=1) > tuning.ONSET_SHARE * rises.sum(axis=1).max()
    onsets = np.flatnonzero(is_rising[1:] & ~is_rising[:-1]) + tuning.ONSET_FRAMES - 1
    time = np.arange(len(strength))[:, None]
    if len(onsets) > 1:
        middle = onsets[len(onsets) // 2]
        dying = np.minimum(strength, strength[middle - 1]) * 0.9 ** abs(time - middle)
        yield np.where(time < middle, strength, dying).astype(np.float32)
        yield np.where(time < middle, np.float32(0), strength)
    else:
        yield np.maximum(strength, np.roll(strength, tuning.QUIET_FRAMES * 2 // 3, axis=0))


def _chords(strength: Floats) -> Floats:
    """A few frames, as unit vectors of amplitudes, such that every frame is like one of them."""
    frames = strength**2 / (np.linalg.norm(strength**2, axis=1, keepdims=True) + np.float32(1e-30))
    chosen = [int(strength.max(axis=1).argmax())]
    nearest = frames @ frames[chosen[0]]
    while len(chosen) < tuning.MOST_CHORDS and nearest.min() < (1 + tuning.SAME_CHORD) / 2:
        chosen.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, frames @ frames[chosen[-1]])
    return np.asarray(frames[chosen])
