"""The bridge's topics, and how it describes a daemon to Home Assistant."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any


def identifier(name: str) -> str:
    """Safe in a topic, an entity id and a template. Different names keep different identifiers."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name)[:48]
    if plain == name and name:
        return name
    return f"{plain.strip('_')}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}".lstrip("-")


@dataclass(frozen=True)
class Topics:
    bridge: str  # its name, which no other bridge on the broker has
    prefix: str = "harken"
    discovery: str = "homeassistant"

    def __post_init__(self) -> None:
        for prefix in (self.prefix, self.discovery):
            if not (re.fullmatch(r"[^/+#$]+(/[^/+#]+)*", prefix) and prefix.isprintable() and len(prefix) < 256):
                raise ValueError(f"{prefix!r} cannot start a topic: use words between slashes, such as home/harken")

    @property
    def availability(self) -> str:
        """One topic for all its daemons, as a connection has only one last will to take them offline with."""
        return f"{self.prefix}/bridge/{identifier(self.bridge)}/availability"

    @property
    def birth(self) -> str:
        return f"{self.discovery}/status"

    def event(self, daemon: str) -> str:
        return f"{self.prefix}/{identifier(daemon)}/event"

    def config(self, daemon: str) -> str:
        return f"{self.discovery}/event/harken_{identifier(daemon)}/config"

    def entity(self, daemon: str, labels: list[str]) -> dict[str, Any]:
        key = identifier(daemon)
        return {
            "name": "Heard",
            "unique_id": f"harken_{key}",
            "icon": "mdi:ear-hearing",
            "state_topic": self.event(daemon),
            "event_types": labels,
            "availability_topic": self.availability,
            "availability_template": f"{{{{ value_json.get('{key}', 'offline') }}}}",
            "device": {"identifiers": [f"harken_{key}"], "name": f"Harken {daemon}", "model": "Harken"},
            "origin": {"name": "Harken"},
        }
