"""Hear what Harken daemons hear. It needs only pyzmq and msgpack."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harken_client.control import Control, ControlError
    from harken_client.endpoints import DEFAULT_ENDPOINT
    from harken_client.notices import Gap, Notice, Restarted, Silent, Stale, Unreadable
    from harken_client.subscriber import AsyncSubscriber, Subscriber
    from harken_client.wire import (
        Attention,
        Detection,
        Level,
        Message,
        NearMiss,
        SoundEnd,
        Status,
        Utterance,
        WireError,
    )

__all__ = [
    "DEFAULT_ENDPOINT",
    "AsyncSubscriber",
    "Attention",
    "Control",
    "ControlError",
    "Detection",
    "Gap",
    "Level",
    "Message",
    "NearMiss",
    "Notice",
    "Restarted",
    "Silent",
    "SoundEnd",
    "Stale",
    "Status",
    "Subscriber",
    "Unreadable",
    "Utterance",
    "WireError",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the daemon's worker and the command line start 70 ms sooner."""
    for module in ("endpoints", "wire", "notices", "control", "subscriber") if name in __all__ else ():
        if name in (held := vars(importlib.import_module(f"{__name__}.{module}"))):
            return held[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
