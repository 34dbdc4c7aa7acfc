"""What a match's likeness is measured against."""

from typing import NamedTuple

import numpy as np

from harken.arrays import Floats
from harken.features.outputs import Cue
from harken.recognisers.commands import tuning


class Profile(NamedTuple):
    """How a command's examples fit its template. The arrays have a row for each frame of that."""

    outline: Floats  # what is said, scaled so that its product with a frame is a cosine
    usual: Floats  # that cosine, from examples whose take was left out of the outline
    spoken: Floats  # from 0 in a pause to 1
    clarity: float
    dip: float  # of the examples, on average
    silent_share: float
    long: float  # from 0 for a word to 1 for a phrase
    one_voice: float  # from 0 if the takes are a crowd's, to 1
    voices: Floats  # (takes, frames, dimensions of the voice)
    mean_voice: Floats
    voice_variance: Floats  # of the takes about that, summed over its dimensions
    pitches: Floats  # (takes, frames), in octaves; NaN where there is none
    telling: Floats  # up to 1 where it differs most from rivals that share its other words; 0 if none does

    @property
    def brevity(self) -> float:
        """From 0 to 1 for a word of one syllable, which has no parts to compare."""
        return float(np.interp(self.spoken.sum(), tuning.BRIEF_FRAMES, (1, 0)))


def silent_share(spoken: Floats, cues: Floats) -> float:
    is_silent = cues[..., Cue.SPEECH.value] < tuning.SILENT_LOGIT  # numpy is slow to index by an enum
    return float((is_silent * spoken).sum() / spoken.sum()) * len(spoken) / is_silent.size


def pitches(cues: Floats) -> Floats:
    return np.where(cues[..., Cue.PERIODIC.value] > 0, cues[..., Cue.PITCH.value], np.float32(np.nan))
