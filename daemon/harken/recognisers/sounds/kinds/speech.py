"""Whether what was enrolled as a command is a sound. The encoder cannot say, since it takes most barks for speech."""

from collections.abc import Iterable
from operator import attrgetter

import numpy as np

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.room_tone import room_tone
from harken.recognisers.contract import Recordings
from harken.recognisers.sounds.kinds import shipped, tuning
from harken.recognisers.sounds.kinds.views import LEARNT, unpacked
from harken.recognisers.sounds.kinds.windows import Window, windows_of

NOT_SPEECH = "is plainly not speech: enrol a bark or a bell with --sound"


def _voters() -> tuple[Floats, Floats, Floats]:
    """In the first two views. In the learnt one, a short word is as near to a bark as to other speech."""
    stock = shipped.load()
    points = unpacked(stock.points[:, : LEARNT.start])
    return points, (points**2).sum(axis=1), np.asarray(stock.sources == shipped.SPEECH, np.float32)


def _loud_windows(take: Floats) -> list[Window]:
    tone = room_tone(take, SAMPLE_RATE)
    windows = list(windows_of([np.concatenate([tone, take - take.mean(), tone])], hold=True))
    loudest = max((window.level for window in windows), default=0)
    return [window for window in windows if window.level > loudest - tuning.LOUD_DB]


def speech_share(takes: Iterable[Floats]) -> float:
    """Of the shipped windows that are nearest to those of the takes. It is 1 if the takes have none."""
    points = shipped.views().points(window for take in takes for window in _loud_windows(take)[:: tuning.VOTING_EVERY])
    voters, squares, is_speech = _voters()
    nearest = [
        np.argpartition(squares - 2 * (voters @ point), tuning.NEIGHBOURS)[: tuning.NEIGHBOURS]
        for point in unpacked(points[:, : LEARNT.start])
    ]
    return float(is_speech[nearest].mean()) if nearest else 1.0


def not_speech(recordings: Recordings, label: str) -> dict[str, str]:
    """What is wrong with a command's takes, by id, if they are plainly not speech. A few are judged together."""
    takes = sorted(recordings.catalogue.entries[label].takes, key=attrgetter("id"))[: tuning.VOTED_TAKES]
    if speech_share(map(recordings.samples, takes)) >= tuning.SPEECH_SHARE:
        return {}
    return {take.id: NOT_SPEECH for take in takes}
