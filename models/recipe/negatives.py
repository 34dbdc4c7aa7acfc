"""Stage 9: the calibration data, which is what the front end makes of speech and noise that is no command."""

from typing import Any

import numpy as np
import scipy.ndimage

from harken.arrays import Floats, Ints
from harken.features import FRAME_RATE, Features
from harken.features.frontend import Heard, hear, weighting
from harken.recognisers.commands.negatives import shrunk
from recipe.mixer import SILENCE, Mixer
from recipe.surroundings import MIX_FRAMES

_HARSHNESS = 0.4
_NOISE_SHARE = 0.25  # of the speech's length


def _script(mixer: Mixer) -> Ints:
    """Running speech, or word-sized pieces of it between pauses, which resemble a command more."""
    if mixer.rng.random() < 0.35:
        return mixer.piece(MIX_FRAMES, MIX_FRAMES + 1)[:MIX_FRAMES]
    script = np.full(MIX_FRAMES, SILENCE)
    at = 15
    while at + len(piece := mixer.piece(12, 45)) < MIX_FRAMES - 5:
        script[at : at + len(piece)] = piece
        at += len(piece) + 20
    return script


def _like_speech(heard: Heard, least_logit: float) -> Floats:
    """Pauses teach nothing."""
    return np.asarray(heard.frames[scipy.ndimage.maximum_filter1d(heard.speech > least_logit, 7)])


def collect(mixer: Mixer, features: Features, minutes: float) -> dict[str, Any]:
    lengths = np.diff(mixer.reel.bounds)
    is_single_word = np.repeat(lengths <= FRAME_RATE, lengths)
    kept, count = [], 0
    while count < minutes * 60 * FRAME_RATE:
        script = _script(mixer)
        if is_single_word[script[script != SILENCE]].any():
            continue  # collections of single words hold the very words that people enrol
        kept.append(_like_speech(hear(mixer.mix(script, _HARSHNESS).samples, features), -1))
        count += len(kept[-1])
    # Without noise, a template that is mostly a bump or a hiss would look rare, and fire on a quiet house.
    while count < (1 + _NOISE_SHARE) * minutes * 60 * FRAME_RATE:
        kept.append(_like_speech(hear(mixer.household_noise(), features), -1.5))
        count += len(kept[-1])
    return {"frames": shrunk(np.concatenate(kept) * (weighting(features) > 0))}  # no template heeds the voice
