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


# Each is imported on first use, so that the daemon's command line starts 70 ms sooner.
_NAMES = {
    "control": ("Control", "ControlError"),
    "curve": (),
    "endpoints": ("DEFAULT_ENDPOINT",),
    "notices": ("Gap", "Notice", "Restarted", "Silent", "Stale", "Unreadable"),
    "subscriber": ("AsyncSubscriber", "Subscriber"),
    "wire": ("Attention", "Detection", "Level", "Message", "NearMiss", "SoundEnd", "Status", "Utterance", "WireError"),
}


def __getattr__(name: str) -> Any:
    for home, names in _NAMES.items():
        if name in (home, *names):
            module = importlib.import_module(f"{__name__}.{home}")
            return module if name == home else globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
