"""The kernels that measure a match's likeness. In running speech, chance brings about one match a second.

The widths of frames, and of their two parts, are multiples of LANES.
"""

from typing import Any

import numpy as np

from harken.arrays import Floats, Ints
from harken.features.outputs import Cue
from harken.native.jit import inlined, kernel
from harken.native.lanes import LANES, fma, load, splat, store, total
from harken.recognisers.commands import tuning

_SPEECH, _CLARITY = int(Cue.SPEECH), int(Cue.CLARITY)
_variable: Any = np.int64  # for a constant that goes to a kernel, which numba would compile again for each literal


@kernel
def dip(fit: Floats, weights: Floats, clarities: Floats, part_frames: int) -> float:
    """How far the worst part of `fit` lies below its median. Where the encoder is unsure, as under a clatter, a misfit
    counts for less."""
    count, below = len(fit), fit.copy()
    for n in range(count):  # sorted by insertion, which compiles in a fraction of the time of numba's median
        at = n
        while at and below[at - 1] > fit[n]:
            below[at], at = below[at - 1], at - 1
        below[at] = fit[n]
    median = (below[count // 2] + below[(count - 1) // 2]) / 2
    for n in range(count):
        sureness = min(max(clarities[n] / tuning.USUAL_CLARITY, 0), tuning.MOST_SURENESS)
        below[n] = max(median - fit[n], 0) * weights[n] * sureness**2
    part, worst = min(part_frames, count), 0.0
    for first in range(-(part // 2), count + part // 2 - part + 1):
        summed = 0.0
        for n in range(first, first + part):  # mirrored at the ends, so that a wrong first or last sound counts in full
            summed += below[min(max(n, -1 - n), 2 * count - 1 - n)]
        worst = max(worst, summed / part)
    return worst


@kernel
def cosine(a: Floats, first: int, b: Floats, weights: Floats, apart_frames: int) -> float:
    """Between two weighted sequences; or, if `apart_frames` is not 0, between their changes over so many frames.

    Of `a`, only as many columns as `b` has count, from `first` on.
    """
    apart, ab, aa, bb = min(apart_frames, len(a) - 1), splat(0.0), splat(0.0), splat(0.0)
    for j in range(apart, len(a)):
        weight = splat(weights[j] * weights[j - apart] if apart_frames else weights[j])
        for d in range(0, b.shape[1], LANES):
            x, y = load(a, (j, first + d)), load(b, (j, d))
            if apart_frames:
                x, y = x - load(a, (j - apart, first + d)), y - load(b, (j - apart, d))
            x, y = x * weight, y * weight
            ab, aa, bb = fma(x, y, ab), fma(x, x, aa), fma(y, y, bb)
    return float(total(ab) / np.sqrt(total(aa) * total(bb) + 1e-12))


@inlined
def _product(frames: Floats, t: int, outline: Floats, j: int) -> Any:
    sums = splat(0.0)
    for d in range(0, outline.shape[1], LANES):
        sums = fma(load(frames, (t, d)), load(outline, (j, d)), sums)
    return total(sums)


@kernel
def fits_of_heard(
    frames: Floats, places: Ints, outline: Floats, usual: Floats, voice: Floats, variance: Floats, spoken: Floats
) -> Floats:
    """(2, frames): how each frame fits the best of the three template frames around its place, in what is said, and
    in that and the voice together. What sets the voice apart throughout is the microphone's, and does not count."""
    said, (length, width) = outline.shape[1], voice.shape
    offset = np.empty(width, np.float32)
    for d in range(0, width, LANES):
        sums, weight = splat(0.0), 1e-6
        for t, j in enumerate(places):
            sums, weight = (
                fma(splat(spoken[j]), load(frames, (t, said + d)) - load(voice, (j, d)), sums),
                weight + spoken[j],
            )
        store(offset, (d,), sums / splat(weight))
    fits = np.empty((2, len(frames)), np.float32)
    for t, place in enumerate(places):
        best = best_with_voice = -np.inf
        for j in range(max(place - 1, 0), min(place + 2, length)):
            fit, squares = _product(frames, t, outline, j) - usual[j], splat(0.0)
            for d in range(0, width, LANES):
                apart = load(frames, (t, said + d)) - load(voice, (j, d)) - load(offset, (d,))
                squares = fma(apart, apart, squares)
            best = max(best, fit)
            best_with_voice = max(best_with_voice, fit - tuning.STRANGENESS_WEIGHT * (total(squares) - variance[j]))
        fits[0, t], fits[1, t] = best, best_with_voice
    return fits


@kernel
def octaves_apart(heard: Floats, takes: Floats, spoken: Floats) -> tuple[float, float]:
    """From the nearest take: in the mean pitch, which is 0 if there is too little to tell, and in the melody."""
    pitch, melody = np.inf, np.inf
    for take in takes:
        own_sum = own_frames = take_sum = take_frames = summed = squares = count = 0.0
        for j in range(len(heard)):
            if not np.isnan(heard[j]):
                own_sum, own_frames = own_sum + spoken[j] * heard[j], own_frames + spoken[j]
            if not np.isnan(take[j]):
                take_sum, take_frames = take_sum + spoken[j] * take[j], take_frames + spoken[j]
            apart = heard[j] - take[j]
            if not np.isnan(apart):
                summed, squares, count = summed + apart, squares + apart**2, count + 1
        if min(own_frames, take_frames) > tuning.LEAST_PITCHED_FRAMES:
            pitch = min(pitch, abs(own_sum / own_frames - take_sum / take_frames))
        melody = min(melody, np.sqrt(max(squares / count - (summed / count) ** 2, 0)) if count else 0.0)
    return (pitch if pitch < np.inf else 0.0), melody


@kernel
def intrusions(
    frames: Floats,
    cues: Floats,
    path: Ints,
    outline: Floats,
    usual: Floats,
    voice: Floats,
    variance: Floats,
    spoken: Floats,
) -> tuple[float, float]:
    """The dip in each of the two `fits_of_heard`. A frame's place is the template's next along the path."""
    places, j = np.empty(len(frames), np.int64), 0
    weights, clarities = np.empty(len(frames), np.float32), np.empty(len(frames), np.float32)
    for t in range(len(frames)):
        while path[j] < t:
            j += 1
        places[t], clarities[t] = j, cues[t, _CLARITY]
        weights[t] = spoken[j] * (cues[t, _SPEECH] > tuning.SILENT_LOGIT)  # a hesitation is no intruder
    fits = fits_of_heard(frames, places, outline, usual, voice, variance, spoken)
    part = _variable(tuning.INTRUSION_FRAMES)
    return dip(fits[0], weights, clarities, part), dip(fits[1], weights, clarities, part)


@kernel
def of_words(
    frames: Floats, cues: Floats, outline: Floats, usual: Floats, spoken: Floats, telling: Floats
) -> tuple[float, float, float, float, float]:
    """Of a match that is lined up: its shortfall, dip, telling dip, clarity and transitions."""
    length, shortfall, clarity = len(frames), 0.0, 0.0
    fit, clarities, told = np.empty(length, np.float32), np.empty(length, np.float32), np.empty(length, np.float32)
    for j in range(length):
        fit[j], clarities[j] = _product(frames, j, outline, j) - usual[j], max(cues[j, _CLARITY], 0)
        told[j], shortfall, clarity = spoken[j] * telling[j], shortfall - fit[j], clarity + cues[j, _CLARITY]
    part = _variable(tuning.DIP_FRAMES)
    worst, worst_telling = dip(fit, spoken, clarities, part), dip(fit, told, clarities, part)
    transitions = cosine(frames, _variable(0), outline, clarities, _variable(tuning.CHANGE_FRAMES))
    return shortfall / length, worst, worst_telling, clarity / length, transitions


@kernel
def of_voice(
    frames: Floats, outline: Floats, spoken: Floats, mean: Floats, takes: Floats
) -> tuple[float, float, float]:
    """Of a match that is lined up: its timbre, its movement, and its cosine with the nearest take's voice."""
    said, steady, nearest = outline.shape[1], _variable(0), -np.inf
    moving, same_sounds = np.empty(len(frames), np.float32), np.empty(len(frames), np.float32)
    for j in range(len(frames)):
        moving[j] = np.sqrt(spoken[j])
        same_sounds[j] = max(_product(frames, j, outline, j) - tuning.SAME_SOUND_COSINE, 0) ** 2 * spoken[j]
    for take in range(len(takes)):  # only in the same sounds can voices be compared
        nearest = max(nearest, cosine(frames, said, takes[take], same_sounds, steady))
    movement = cosine(frames, said, mean, moving, _variable(tuning.CHANGE_FRAMES))
    return cosine(frames, said, mean, spoken, steady), movement, nearest
