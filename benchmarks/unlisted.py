"""How often a value that the lists lack is taken for one that they have.

    uv run python benchmarks/unlisted.py ../shared/corpus/scenes/orders-1 --one-in 4

It takes values out of the scene's sentences.yaml, and the odd numbers out of a range called `number`. Then it counts
the items of each stream that hold such a value, and those of them that still give an event.
"""

import argparse
import bisect
import tempfile
from pathlib import Path
from typing import Any

import yaml

import harken
from harken.audio.files import stream_file
from harken.cli.display import table
from harken.evaluation.labels import labels_for


def thin_out(lists: dict[str, Any], one_in: int) -> dict[str, list[Any]]:
    """Returns what each list has lost."""
    gone: dict[str, list[Any]] = {}
    for number, (name, found) in enumerate(lists.items()):
        if "values" in found:
            gone[name] = found["values"][-number % one_in :: one_in]
            found["values"] = [value for value in found["values"] if value not in gone[name]]
        elif name == "number":
            found["range"]["step"] = 2
            gone[name] = list(range(found["range"]["from"] + 1, found["range"]["to"] + 1, 2))
    return gone


def count(vocabulary: harken.Vocabulary, stream: Path, gone: dict[str, list[Any]]) -> list[str]:
    items, detector = labels_for(stream), harken.Detector(vocabulary)
    events = [event for block in stream_file(stream) for event in detector.push(block)] + detector.flush()
    starts = [item.start for item in items]
    fired = {bisect.bisect(starts, event.end) - 1 for event in events if isinstance(event, harken.Detection)}
    slots = [item.slots or {} for item in items]
    unlisted = {n for n, said in enumerate(slots) if any(said.get(name) in values for name, values in gone.items())}
    return [stream.stem, str(len(unlisted)), str(len(unlisted & fired))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--one-in", type=int, default=4, help="of so many values of a list, one is taken out")
    args = parser.parse_args()
    grammar = yaml.safe_load((args.scene / "sentences.yaml").read_text())
    gone = thin_out(grammar["lists"], args.one_in)
    with tempfile.TemporaryDirectory() as folder:
        (sentences := Path(folder, "sentences.yaml")).write_text(yaml.safe_dump(grammar))
        harken.enroll(sentences, model := Path(folder, "model"))
        vocabulary = harken.load(model)
    rows = [count(vocabulary, stream, gone) for stream in sorted(args.scene.glob("*.opus"))]
    table(["Stream", "Items with a value that is not listed", "That gave an event"], rows)


if __name__ == "__main__":
    main()
