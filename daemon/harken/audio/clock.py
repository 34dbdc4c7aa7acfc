"""When a live stream's samples were really heard."""

import math

_DRIFT = 1e-3  # the most by which a sound card's clock runs slow
_JITTER = 0.3  # seconds
_SETTLE = 1.0  # seconds


class SampleClock:
    """Ties a count of samples to monotonic time.

    The time of arrival says too little: after a stall, a sound server hands over old audio as if it were new. So the
    clock goes by the earliest that blocks have ever arrived. Late blocks are either such a backlog, and then they come
    faster than real time, or they follow a hole in the stream, and then they stay equally late.
    """

    def __init__(self) -> None:
        self.origin = math.inf  # the monotonic time of the first sample, as if there had been no holes
        self._position = 0.0
        self._best = self._best_at = math.inf  # while late: the earliest origin that blocks have implied, and when

    def observe(self, position: float, arrival: float, *, overflowed: bool = False) -> float:
        """The stream's first `position` seconds had come by `arrival`. Returns a hole's length, once it is sure."""
        implied = arrival - position
        self.origin = min(implied, self.origin + _DRIFT * (position - self._position))
        self._position, late = position, implied - self.origin
        if late < _JITTER:
            self._best = math.inf
            if overflowed:  # the driver knows of a hole that is too short to tell from jitter
                self.origin = implied
                return max(late, 0.001)
        elif not self._best - 0.05 < implied < self._best + _JITTER:  # still catching up, or held up again
            self._best, self._best_at = implied, arrival
        elif arrival - self._best_at > _SETTLE:
            hole, self.origin, self._best = self._best - self.origin, self._best, math.inf
            return hole
        return 0.0
