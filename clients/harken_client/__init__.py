"""Hear what Harken daemons hear. It needs only pyzmq and msgpack."""

import importlib
from typing import TYPE_CHECKING, Any

from harken_client.notices import Gap, Notice, Restarted, Silent, Stale, Unreadable
from harken_client.wire import (
    DEFAULT_ENDPOINT,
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

if TYPE_CHECKING:
    from harken_client.control import Control, ControlError
    from harken_client.subscriber import AsyncSubscriber, Subscriber

# These are imported on first use, so that the daemon's worker, which needs no socket, starts 50 ms sooner.
_MODULES = {
    "Control": "control",
    "ControlError": "control",
    "AsyncSubscriber": "subscriber",
    "Subscriber": "subscriber",
}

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
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
