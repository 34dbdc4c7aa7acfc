"""What the corpus's own script does not tell of recorded commands. It needs sox.

    python benchmarks/household.py CORPUS

Whether enrolment's verdicts predict misses, how a child's voice and one person's long phrase fare, what
`--voices enrolled` keeps out, and what the two distances of Queiroz and Yoshimura add.
"""

import argparse
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import soundfile

import harken
from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.files import read_file
from harken.cli.display import table
from harken.evaluation.labels import labels_for
from harken.evaluation.streams import Score, score
from harken.features import FRAME_SAMPLES
from harken.model import store
from harken.model.catalogue import DEFAULT_SENSITIVITY
from harken.recognisers.commands import tuning
from harken.recognisers.commands.matches import ANY_DISTANCE
from harken.recognisers.commands.trimming import trim

OWNERS = ("quiet", "noisy", "far", "music")  # conditions in which whoever enrolled speaks
CHILD_CENTS = 500
WORD_RMS = np.float32(0.05)
DIP_WEIGHTS = "DIP_WEIGHT", "TELLING_DIP_WEIGHT", "INTRUSION_WEIGHT", "OWN_INTRUSION_WEIGHT"


def heard(model: store.Model, *streams: Path) -> Score:
    return score(harken.Vocabulary(model), list(streams), [], [DEFAULT_SENSITIVITY])[DEFAULT_SENSITIVITY]


def higher(stream: Path, folder: Path) -> Path:
    """Pitch and formants rise, and the tempo stays."""
    plain, raised = folder / "plain.wav", folder / "raised.wav"
    soundfile.write(plain, *soundfile.read(stream))
    subprocess.run(["sox", "-R", "-V1", plain, raised, "pitch", str(CHILD_CENTS)], check=True)
    shutil.copy(stream.with_suffix(".tsv"), raised.with_suffix(".tsv"))
    return raised


def bare(samples: Floats) -> Floats:
    """Without the silence around it, and at one level."""
    margin = tuning.CONTEXT_FRAMES * FRAME_SAMPLES
    word = trim(samples, "encoder").samples[margin:-margin]
    return np.asarray(word * (WORD_RMS / word.std()))


def joined(scene: Path, folder: Path) -> Score:
    """No corpus has one person repeating a long phrase, so these are three of their words in a row. Half of the items
    have another word in one place."""
    rng, audio, spoken = np.random.default_rng(0), read_file(scene / "quiet.opus", longest=3600), defaultdict(list)
    for item in labels_for(scene / "quiet.opus"):
        spoken[item.label].append(bare(audio[round(item.start * SAMPLE_RATE) : round(item.end * SAMPLE_RATE)]))

    def phrase(words: Iterable[Floats]) -> Floats:
        samples = np.pad(np.concatenate(list(words)), SAMPLE_RATE)
        return np.asarray(samples + rng.normal(0, WORD_RMS / 200, len(samples)), np.float32)

    folders, items = sorted((scene / "enroll").iterdir()), []
    for first in range(0, len(folders) - 2, 3):
        words = folders[first : first + 3]
        (takes := folder / "joined" / str(first)).mkdir(parents=True)
        for number, paths in enumerate(zip(*(sorted(word.iterdir()) for word in words), strict=True)):
            take = phrase(bare(read_file(path, longest=60)) for path in paths)
            soundfile.write(takes / f"{number}.wav", take, SAMPLE_RATE)
        for swapped in [None, 0, None, 1, None, 2] * 2:
            choices = (spoken["-" if place == swapped else word.name] for place, word in enumerate(words))
            items.append((takes.name if swapped is None else "-", phrase(c[rng.integers(len(c))] for c in choices)))
    times = np.cumsum([0, *(len(samples) / SAMPLE_RATE for _, samples in items)])
    soundfile.write(stream := folder / "joined.wav", np.concatenate([samples for _, samples in items]), SAMPLE_RATE)
    stream.with_suffix(".tsv").write_text("".join(f"{times[n]}\t{times[n + 1]}\t{i[0]}\n" for n, i in enumerate(items)))
    harken.enroll(folder / "joined", folder / "joined.harken")
    return heard(store.read(folder / "joined.harken"), stream)


def for_enrolled_voices(path: Path) -> store.Model:
    model = store.read(path)
    for entry in model.catalogue.entries.values():
        entry.voices = "enrolled"
    return model


def without_threshold(path: Path) -> store.Model:
    model = store.read(path)
    assert model.compiled
    for command in model.compiled.commands.by_label.values():
        for reference in command.references:
            reference.threshold = ANY_DISTANCE
    return model


def trials(scene: Path, path: Path, folder: Path) -> Iterator[tuple[str, Score]]:
    model = store.read(path)
    if scene.name.startswith("lookalikes"):
        for stream in scene.glob("*.opus"):
            yield f"another {stream.stem}", heard(model, stream)
            with mock.patch.dict(vars(tuning), dict.fromkeys(DIP_WEIGHTS, 0)):
                yield f"another {stream.stem}, without the dip", heard(model, stream)
        return
    owners, guests = [path for name in OWNERS for path in scene.glob(f"{name}.opus")], scene / "guest.opus"
    yield "owner", heard(model, *owners)
    yield "owner, without the threshold", heard(without_threshold(path), *owners)
    yield "owner, for enrolled voices", heard(for_enrolled_voices(path), *owners)
    yield "guest", heard(model, guests)
    yield "guest, without the threshold", heard(without_threshold(path), guests)
    yield "guest, for enrolled voices", heard(for_enrolled_voices(path), guests)
    yield "owner in quiet, five semitones higher", heard(model, higher(owners[0], folder))
    if scene.name.startswith("commands"):
        yield "owner in quiet, three words in a row", joined(scene, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    scenes = parser.parse_args().corpus / "scenes"
    by_trial: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    by_verdict: dict[str, Counter[str]] = defaultdict(Counter)
    for suite in ("commands", "digits", "lookalikes"):
        for scene in sorted(scenes.glob(f"{suite}-*")):
            with tempfile.TemporaryDirectory() as folder:
                harken.enroll(scene / "enroll", path := Path(folder, "model"))
                model = store.read(path)
                assert model.compiled
                for name, result in trials(scene, path, Path(folder)):
                    counts = {"spoken": result.spoken, "hits": result.hits, "wrong": result.wrong}
                    by_trial[suite, name].update(
                        {key: count.total() for key, count in counts.items()}, items=result.items
                    )
                    for label in result.spoken if name == "owner" else ():
                        verdict = model.compiled.commands.findings(model.catalogue, label)["verdict"].split(" with ")[0]
                        by_verdict[verdict].update(commands=1, spoken=result.spoken[label], hits=result.hits[label])

    def missed(counts: Counter[str]) -> str:
        return f"{1 - counts['hits'] / counts['spoken']:.1%}"

    table(
        ["Suite", "Trial", "Missed", "Wrong"],
        [(*k, missed(c), f"{c['wrong'] / c['items']:.1%}") for k, c in sorted(by_trial.items())],
    )
    table(["Verdict", "Commands", "Missed"], [(name, c["commands"], missed(c)) for name, c in by_verdict.items()])


if __name__ == "__main__":
    main()
