"""Typed sentences in six languages, on recordings that come with their text.

    apt download asterisk-core-sounds-{en,es,fr,it}{,-g722} fillets-ng-data{,-nl}
    for package in *.deb; do dpkg -x $package unpacked; done
    uv run python benchmarks/languages.py unpacked --common-voice cv/de

Of each language's short sentences, in the order of the alphabet, every other one is typed. All of them are then heard.
"""

import argparse
import gzip
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
import yaml

import harken
from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.cli.display import table
from harken.evaluation.labels import Item
from harken.evaluation.streams import Score
from recipe import corpora

_WORDS = range(2, 10)  # in a sentence
_MOST_SENTENCES = 160
_GAP_SAMPLES = 3 * SAMPLE_RATE // 2
_HISS = 3e-4

Clips = Iterator[tuple[str, Path]]  # each with its text


def prompts(root: Path, language: str) -> Clips:
    """Asterisk's, which one person speaks in each language."""
    (folder,) = root.glob(f"usr/share/asterisk/sounds/{language}_*")
    listing = root / f"usr/share/doc/asterisk-core-sounds-{language}/core-sounds-{language}.txt.gz"
    for name, text in re.findall(r"(?m)^([\w/-]+): (.*)", gzip.decompress(listing.read_bytes()).decode()):
        yield text, folder / f"{name}.g722"


def dialogues(root: Path) -> Clips:
    """The Dutch ones of the game Fish Fillets, which two people act."""
    game = root / "usr/share/games/fillets-ng"
    for script in sorted(game.glob("script/*/dialogs_nl.lua")):
        for name, text in re.findall(r'dialogId\("(.*?)".*\ndialogStr\("(.*)"\)', script.read_text()):
            yield text, game / "sound" / script.parent.name / "nl" / f"{name}.ogg"


def decoded(path: Path) -> Floats:
    """Harken itself does not open bare G.722."""
    resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
    with av.open(str(path)) as file:
        parts = [part.to_ndarray()[0] for frame in file.decode(audio=0) for part in resampler.resample(frame)]
    return np.concatenate([np.zeros(0, np.float32), *parts])


def scene(clips: Clips, language: str) -> tuple[str, Floats, list[Item]]:
    """A file of sentences, a stream, and what is said in it."""
    plain = ((" ".join(re.findall(r"[\w'’-]+", text.lower())), text, path) for text, path in clips)
    paths = {said: path for said, text, path in plain if not re.search(r"[][()<>]", text) and path.exists()}
    texts = sorted(text for text in paths if len(text.split()) in _WORDS)
    texts = texts[:: max(len(texts) // _MOST_SENTENCES, 1)][:_MOST_SENTENCES]
    typed, parts, items, at = texts[::2], [], [], 0
    for text in texts:
        holds_one = text not in typed and any(f" {one} " in f" {text} " for one in typed)  # which is rightly found
        if not holds_one and len(samples := decoded(paths[text])):
            parts.append(np.pad(0.3 * samples, (_GAP_SAMPLES, 0)))
            start, at = at + _GAP_SAMPLES, at + len(parts[-1])
            items.append(Item(start / SAMPLE_RATE, at / SAMPLE_RATE, f"s{typed.index(text)}" if text in typed else "-"))
    intents = {f"s{n}": {"data": [{"sentences": [text]}]} for n, text in enumerate(typed)}
    audio = np.concatenate(parts) + _HISS * np.random.default_rng(0).standard_normal(at, np.float32)
    return yaml.safe_dump({"language": language, "intents": intents}), audio, items


def measure(language: str, clips: Clips) -> list[str]:
    sentences, audio, items = scene(clips, language)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "sentences.yaml")).write_text(sentences)
        harken.enroll(file, model := Path(folder, "model"))
        vocabulary = harken.load(model)
    detector, score = harken.Detector(vocabulary), Score(vocabulary.labels)
    score.add_stream(items, [e for e in detector.push(audio) + detector.flush() if isinstance(e, harken.Detection)])
    typed = score.spoken.total()
    return [language, *map(str, (typed, typed - score.hits.total(), len(items) - typed, score.wrong.total()))]


def sources(root: Path, common_voice: list[Path]) -> Iterator[tuple[str, Clips]]:
    yield from ((language, prompts(root, language)) for language in ("en", "es", "fr", "it"))
    yield "nl", dialogues(root)
    yield from ((folder.name, ((clip.text, clip.path) for clip in corpora.clips(folder))) for folder in common_voice)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("packages", type=Path, help="the folder into which they were unpacked")
    parser.add_argument("--common-voice", type=Path, nargs="+", default=[], help="folders, each named as its language")
    args = parser.parse_args()
    rows = [measure(*source) for source in sources(args.packages, args.common_voice)]
    table(["Language", "Typed", "Missed", "Not typed", "Wrong events"], rows)


if __name__ == "__main__":
    main()
