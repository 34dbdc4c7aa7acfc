"""Slow, obvious twins of the kernels that measure a match's likeness."""

import numpy as np

from harken.features.outputs import Cue
from harken.recognisers.commands import tuning


def dip(fit, weights, clarities, part_frames):
    sureness = np.clip(clarities / tuning.USUAL_CLARITY, 0, tuning.MOST_SURENESS)
    below, part = np.maximum(np.median(fit) - fit, 0) * weights * sureness**2, min(part_frames, len(fit))
    return np.convolve(np.pad(below, part // 2, "symmetric"), np.ones(part) / part, "valid").max()


def cosine(a, b, weights, apart_frames):
    if apart_frames:
        later, earlier = slice(min(apart_frames, len(a) - 1), None), slice(max(len(a) - apart_frames, 1))
        a, b, weights = a[later] - a[earlier], b[later] - b[earlier], weights[later] * weights[earlier]
    a, b = a * weights[:, None], b * weights[:, None]
    return np.vdot(a, b) / np.sqrt(np.vdot(a, a) * np.vdot(b, b) + 1e-12)


def fits_of_heard(frames, places, outline, usual, voices, spoken):
    said, voice = np.split(frames, [outline.shape[1]], axis=1)
    apart = voice[:, None] - voices.mean(axis=0)
    apart -= spoken[places] @ apart[np.arange(len(frames)), places] / (spoken[places].sum() + 1e-6)
    strangeness = (apart**2).sum(axis=2) - voices.var(axis=0).sum(axis=1)
    fit = np.where(abs(places[:, None] - np.arange(len(outline))) <= 1, said @ outline.T - usual, -np.inf)
    return fit.max(axis=1), (fit - tuning.STRANGENESS_WEIGHT * strangeness).max(axis=1)


def intrusions(frames, cues, path, outline, usual, voices, spoken):
    places = np.searchsorted(path, np.arange(len(frames)))
    weights = spoken[places] * (cues[:, Cue.SPEECH] > tuning.SILENT_LOGIT)
    fits = fits_of_heard(frames, places, outline, usual, voices, spoken)
    return [dip(fit, weights, cues[:, Cue.CLARITY], tuning.INTRUSION_FRAMES) for fit in fits]


def of_words(frames, cues, outline, usual, spoken, telling):
    said, clarities = frames[:, : outline.shape[1]], cues[:, Cue.CLARITY]
    fit = np.vecdot(said, outline) - usual
    dips = (dip(fit, weights, clarities, tuning.DIP_FRAMES) for weights in (spoken, spoken * telling))
    return -fit.mean(), *dips, clarities.mean(), cosine(said, outline, clarities.clip(0), tuning.CHANGE_FRAMES)


def of_voice(frames, outline, spoken, voices):
    (said, voice), mean = np.split(frames, [outline.shape[1]], axis=1), voices.mean(axis=0)
    same_sounds = (np.vecdot(said, outline) - tuning.SAME_SOUND_COSINE).clip(0) ** 2 * spoken
    nearest = max(cosine(voice, take, same_sounds, 0) for take in voices)
    return cosine(voice, mean, spoken, 0), cosine(voice, mean, np.sqrt(spoken), tuning.CHANGE_FRAMES), nearest


def octaves_apart(heard, takes, spoken):
    def mean(pitches):
        known = ~np.isnan(pitches)
        is_enough = spoken[known].sum() > tuning.LEAST_PITCHED_FRAMES
        return np.average(pitches[known], weights=spoken[known]) if is_enough else np.nan

    offsets = [offset for take in takes if not np.isnan(offset := abs(mean(heard) - mean(take)))]
    return min(offsets, default=0), min(0 if np.isnan(apart).all() else np.nanstd(apart) for apart in heard - takes)
