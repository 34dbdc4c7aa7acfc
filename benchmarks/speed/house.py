"""A grammar for a house, of any size."""

from pathlib import Path

import yaml

_ROOMS = (
    "kitchen, hall, living room, dining room, bedroom, bathroom, garage, garden, office, study, cellar, attic, porch, "
    "nursery, pantry, laundry, landing, balcony, workshop, library"
)
_PLACES = "upstairs, downstairs, front, back, north, south, east, west, guest"
_DEVICES = "lights, lamp, fan, heater, blinds, curtains, speaker, radio, television, humidifier"
_SENTENCES = {
    "switch": ["(turn|switch) {state} the {room} {device}", "(turn|switch) {state} the {device} in the {room}"],
    "level": ["(set|change|turn) the {room} {device} to {0..100:level} [percent]"],
    "heat": ["set the temperature in the {room} to {10..30:degrees} [degrees]"],
    "ask": ["is the {room} {device} {state}", "what is the temperature in the {room}"],
    "timer": ["(set|start) a timer for {1..120:minutes} minutes", "(cancel|stop) the timer"],
}


def write_house(path: Path, times: int = 1) -> Path:
    """Each 20 rooms give 3 * 20 * 10 * 101 * 2 = 121,200 sentences that set a level, and 3,000 others."""
    places = ["", *(f"{place} " for place in _PLACES.split(", "))][:times]
    lists = {
        "room": [place + room for place in places for room in _ROOMS.split(", ")],
        "device": _DEVICES.split(", "),
        "state": ["on", "off"],
    }
    grammar = {
        "language": "en",
        "intents": {name: {"data": [{"sentences": sentences}]} for name, sentences in _SENTENCES.items()},
        "lists": {name: {"values": values} for name, values in lists.items()},
    }
    path.write_text(yaml.safe_dump(grammar))
    return path
