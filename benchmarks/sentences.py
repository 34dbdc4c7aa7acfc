"""Typed sentences beside PocketSphinx: what each understands, and its share of a core.

    uv run --group peers python benchmarks/sentences.py ../shared/corpus/scenes/orders-1

The scene holds sentences.yaml, in English, and streams with label files. Harken hears each stream whole, in the blocks
of a microphone. PocketSphinx gets the same graph of words and the true bounds of each sentence, and rejects nothing.
"""

import argparse
import importlib
import tempfile
import time
from pathlib import Path
from typing import Any

import harken
from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.convert import to_pcm
from harken.audio.files import read_file
from harken.cli.display import table
from harken.evaluation.labels import Item, labels_for
from harken.evaluation.streams import Score
from harken.features import STEP_SAMPLES
from harken.model import store
from harken.recognisers.sentences.assembly import slot_values
from harken.recognisers.sentences.terms import Slot
from harken.recognisers.sentences.wording import wording


class Sphinx:
    def __init__(self, model: Path) -> None:
        graph = self._graph = wording(store.read(model).catalogue).graph
        self._decoder = importlib.import_module("pocketsphinx").Decoder(lm=None, bestpath=False, loglevel="FATAL")
        self._start, final = len(graph.arcs) - 1, len(graph.arcs)
        arcs = [(node, to, 1.0, word.text.lower()) for node, out in enumerate(graph.arcs) for word, to in out]
        known = [arc for arc in arcs if self._decoder.lookup_word(arc[3])]
        if len(known) < len(arcs):
            print("Not in PocketSphinx's dictionary:", *sorted({arc[3] for arc in set(arcs) - set(known)}))
        ends = [(node, final, 1.0) for node, end in enumerate(graph.ends) if end]
        self._decoder.add_fsg("sentences", self._decoder.create_fsg("sentences", self._start, final, [*known, *ends]))
        self._decoder.activate_search("sentences")

    def understands(self, audio: Floats, item: Item) -> bool:
        self._decoder.start_utt()
        self._decoder.process_raw(to_pcm(audio), full_utt=True)
        self._decoder.end_utt()
        heard = self._decoder.hyp()
        return bool(heard) and (item.label, item.slots or {}) in self._meanings(heard.hypstr.split())

    def _meanings(self, words: list[str]) -> list[tuple[str, dict[str, Any]]]:
        paths: list[tuple[int, tuple[Slot, ...]]] = [(self._start, ())]
        for text in words:
            arcs = ((word, to, slots) for node, slots in paths for word, to in self._graph.arcs[node])
            paths = [(to, slots + word.slots) for word, to, slots in arcs if word.text.lower() == text]
        return [(end.label, slot_values(slots + end.slots)) for node, slots in paths if (end := self._graph.ends[node])]


def compare(vocabulary: harken.Vocabulary, sphinx: Sphinx, stream: Path, most_items: int) -> list[str]:
    items = labels_for(stream)[:most_items]
    audio = read_file(stream, longest=7200)[: int((items[-1].end + 1) * SAMPLE_RATE)]
    detector, score = harken.Detector(vocabulary), Score(vocabulary.labels)
    detector.warm_up()
    began = time.process_time()
    events = [
        event for at in range(0, len(audio), STEP_SAMPLES) for event in detector.push(audio[at : at + STEP_SAMPLES])
    ]
    ours = (time.process_time() - began) * SAMPLE_RATE / len(audio)
    score.add_stream(items, [event for event in events + detector.flush() if isinstance(event, harken.Detection)])

    spoken, began = [item for item in items if item.label in vocabulary.labels], time.process_time()
    right = sum(sphinx.understands(audio[int(i.start * SAMPLE_RATE) : int(i.end * SAMPLE_RATE)], i) for i in spoken)
    theirs = (time.process_time() - began) / sum(item.end - item.start for item in spoken)
    missed, wrong = (f"{score.rates()[name]:.1%}" for name in ("miss", "wrong"))
    return [stream.stem, missed, wrong, f"{ours:.3%}", f"{1 - right / len(spoken):.1%}", f"{theirs:.2%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--items", type=int, default=10_000, help="use only the first so many of each stream")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        harken.enroll(args.scene / "sentences.yaml", model := Path(folder, "model"))
        vocabulary, sphinx = harken.load(model), Sphinx(model)
    rows = [compare(vocabulary, sphinx, stream, args.items) for stream in sorted(args.scene.glob("*.opus"))]
    table(["Stream", "Harken missed", "Wrong", "Of a core", "PocketSphinx missed", "Of a core"], rows)


if __name__ == "__main__":
    main()
