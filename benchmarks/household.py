"""What the corpus's own script does not tell of recorded commands. It needs sox.

    python benchmarks/household.py CORPUS

Whether enrolment's verdicts predict misses, how a child's voice fares, what `--voices enrolled` keeps out, and what
the two distances of Queiroz and Yoshimura add.
"""

import argparse
import copy
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import soundfile

import harken
from harken.cli.display import table
from harken.evaluation.streams import Score, score
from harken.model import store
from harken.model.catalogue import DEFAULT_SENSITIVITY
from harken.recognisers.commands import tuning
from harken.recognisers.commands.matches import ANY_DISTANCE

OWNERS = ("quiet", "noisy", "far", "music")  # conditions in which whoever enrolled speaks
CHILD_CENTS = 500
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


def for_enrolled_voices(model: store.Model) -> store.Model:
    model = copy.deepcopy(model)
    for entry in model.catalogue.entries.values():
        entry.voices = "enrolled"
    return model


def without_threshold(model: store.Model) -> store.Model:
    model = copy.deepcopy(model)
    assert model.compiled
    for command in model.compiled.commands.by_label.values():
        for reference in command.references:
            reference.threshold = ANY_DISTANCE
    return model


def trials(scene: Path, model: store.Model, folder: Path) -> Iterator[tuple[str, Score]]:
    if scene.name.startswith("lookalikes"):
        for stream in scene.glob("*.opus"):
            yield f"another {stream.stem}", heard(model, stream)
            with mock.patch.dict(vars(tuning), dict.fromkeys(DIP_WEIGHTS, 0)):
                yield f"another {stream.stem}, without the dip", heard(model, stream)
        return
    owners, guests = [scene / f"{name}.opus" for name in OWNERS], scene / "guest.opus"
    yield "owner", heard(model, *owners)
    yield "owner, without the threshold", heard(without_threshold(model), *owners)
    yield "owner, for enrolled voices", heard(for_enrolled_voices(model), *owners)
    yield "guest", heard(model, guests)
    yield "guest, without the threshold", heard(without_threshold(model), guests)
    yield "guest, for enrolled voices", heard(for_enrolled_voices(model), guests)
    yield "owner in quiet, five semitones higher", heard(model, higher(owners[0], folder))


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
                for name, result in trials(scene, model, Path(folder)):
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
