"""The user's recordings as points, packed."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.room_tone import room_tone
from harken.features import FRAME_SAMPLES, STEP_SAMPLES
from harken.model.compiled import Array
from harken.recognisers.sounds.kinds import shipped, tuning
from harken.recognisers.sounds.kinds.compiled import Points
from harken.recognisers.sounds.kinds.copies import copy_windows
from harken.recognisers.sounds.kinds.restrike import usual_restrike_db
from harken.recognisers.sounds.kinds.windows import Window, windows_of

_WRONG_SHIFTS = 3  # ways in which a wrong clip falls among the windows
_ROOM_EVERY = 2  # windows; neighbours are nearly the same


def of_clips(clips: Sequence[Floats], seconds: float) -> Points:
    """And of their copies, which add up to about `seconds`. A long clip gets no more points than a short one."""
    copies = min(max(round(seconds / sum(len(clip) / SAMPLE_RATE + 1 for clip in clips)), 2), tuning.MOST_COPIES)
    rng, each = np.random.default_rng(0), -(-tuning.WINDOWS_PER_SOUND // len(clips))
    points, restrike_db = [], 0
    for clip in clips:
        made = (copy_windows(rng, clip, altered=copy > 0, octaves=tuning.FAR_OCTAVES) for copy in range(copies))
        windows = list(itertools.chain.from_iterable(made))
        windows = [windows[n] for n in rng.permutation(len(windows))[:each]]
        points.append(shipped.views().points(windows))
        restrike_db = max(restrike_db, int(usual_restrike_db(windows)))
    return Points(Array.of(np.vstack(points)), restrike_db)


def of_wrong_clip(clip: Floats) -> Points:
    """Every window of it as it is, wherever it falls, and of two copies."""

    def windows() -> Iterable[Window]:
        rng, tone = np.random.default_rng(0), room_tone(clip, 2 * SAMPLE_RATE)
        for shift in range(_WRONG_SHIFTS):
            lead = tone[shift * tuning.WINDOW_EVERY_STEPS * STEP_SAMPLES // _WRONG_SHIFTS :]
            heard = windows_of([np.concatenate([lead, clip - clip.mean(), tone])])
            yield from (window for window in heard if window.stop * FRAME_SAMPLES > len(lead))
        for _ in range(2):
            yield from copy_windows(rng, clip, altered=True)

    return Points(Array.of(shipped.views().points(windows())))


def of_room(pieces: Iterable[Floats]) -> Points:
    """A long recording, in pieces of whole steps."""
    return Points(Array.of(shipped.views().points(itertools.islice(windows_of(pieces), 0, None, _ROOM_EVERY))))
