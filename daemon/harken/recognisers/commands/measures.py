"""The kernels that measure a match's likeness. In running speech, chance brings about one match a second."""

import numpy as np

from harken.arrays import Floats, Ints
from harken.native.jit import kernel
from harken.recognisers.commands import tuning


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
        total = 0.0
        for n in range(first, first + part):  # mirrored at the ends, so that a wrong first or last sound counts in full
            total += below[min(max(n, -1 - n), 2 * count - 1 - n)]
        worst = max(worst, total / part)
    return worst


@kernel
def cosine(a: Floats, b: Floats, weights: Floats, apart_frames: int) -> float:
    """Between two weighted sequences; or, if `apart_frames` is not 0, between their changes over so many frames."""
    apart, ab, aa, bb = min(apart_frames, len(a) - 1), 0.0, 0.0, 0.0
    for j in range(apart, len(a)):
        weight = weights[j] * weights[j - apart] if apart_frames else weights[j]
        for d in range(a.shape[1]):
            x, y = (a[j, d] - a[j - apart, d], b[j, d] - b[j - apart, d]) if apart_frames else (a[j, d], b[j, d])
            ab, aa, bb = ab + weight**2 * x * y, aa + weight**2 * x * x, bb + weight**2 * y * y
    return float(ab / np.sqrt(aa * bb + 1e-12))


@kernel
def fits_of_heard(
    frames: Floats, places: Ints, outline: Floats, usual: Floats, voices: Floats, spoken: Floats
) -> Floats:
    """(2, frames): how each frame fits the best of the three template frames around its place, in what is said, and
    in that and the voice together. What sets the voice apart throughout is the microphone's, and does not count."""
    said, (takes, length, width) = outline.shape[1], voices.shape
    mean, variance = np.zeros((length, width), np.float32), np.zeros(length, np.float32)
    for j in range(length):
        for d in range(width):
            for take in range(takes):
                mean[j, d] += voices[take, j, d] / takes
            for take in range(takes):
                variance[j] += (voices[take, j, d] - mean[j, d]) ** 2 / takes
    offset, total = np.zeros(width, np.float32), 1e-6
    for t, j in enumerate(places):
        total += spoken[j]
        for d in range(width):
            offset[d] += spoken[j] * (frames[t, said + d] - mean[j, d])
    fits = np.full((2, len(frames)), -np.inf, np.float32)
    for t, place in enumerate(places):
        for j in range(max(place - 1, 0), min(place + 2, length)):
            fit, strangeness = -usual[j], -variance[j]
            for d in range(said):
                fit += frames[t, d] * outline[j, d]
            for d in range(width):
                strangeness += (frames[t, said + d] - mean[j, d] - offset[d] / total) ** 2
            fits[0, t] = max(fits[0, t], fit)
            fits[1, t] = max(fits[1, t], fit - tuning.STRANGENESS_WEIGHT * strangeness)
    return fits


@kernel
def octaves_apart(heard: Floats, takes: Floats, spoken: Floats) -> tuple[float, float]:
    """From the nearest take: in the mean pitch, which is 0 if there is too little to tell, and in the melody."""
    pitch, melody = np.inf, np.inf
    for take in takes:
        own_sum = own_frames = take_sum = take_frames = total = squares = count = 0.0
        for j in range(len(heard)):
            if not np.isnan(heard[j]):
                own_sum, own_frames = own_sum + spoken[j] * heard[j], own_frames + spoken[j]
            if not np.isnan(take[j]):
                take_sum, take_frames = take_sum + spoken[j] * take[j], take_frames + spoken[j]
            apart = heard[j] - take[j]
            if not np.isnan(apart):
                total, squares, count = total + apart, squares + apart**2, count + 1
        if min(own_frames, take_frames) > tuning.LEAST_PITCHED_FRAMES:
            pitch = min(pitch, abs(own_sum / own_frames - take_sum / take_frames))
        melody = min(melody, np.sqrt(max(squares / count - (total / count) ** 2, 0)) if count else 0.0)
    return (pitch if pitch < np.inf else 0.0), melody
