"""Stage 2: what each command is derived from, so that only those whose inputs changed are worked on."""

from collections.abc import Callable, Container
from typing import NamedTuple

import numpy as np

from harken.arrays import Floats
from harken.features.frontend import weighting
from harken.model.catalogue import Catalogue
from harken.model.compiled import Array, digest
from harken.progress import Report
from harken.recognisers.commands import negatives, templates, tuning
from harken.recognisers.commands.compiled import CompiledCommands
from harken.recognisers.commands.examples import Analysis
from harken.recognisers.commands.neighbours import distances_between


class Sketch(NamedTuple):
    """What the other commands need to know of one. It depends on that one's takes alone."""

    takes: str  # a hash of them
    templates: list[Floats]
    outlines: list[Floats]
    sample: Array


class Plan(NamedTuple):
    own: Sketch
    rivals: dict[str, Sketch]  # the nearest first
    inputs: str  # a hash of all that the command is derived from


def plans(
    old: CompiledCommands,
    catalogue: Catalogue,
    analysis: Callable[[str], Analysis],
    report: Report,
    kept: Container[str],
) -> dict[str, Plan]:
    """For every command but those `kept`, in the order of their labels.

    `analysis` is asked only about those with other takes.
    """
    commands, said = catalogue.of_kind(old.kind), weighting(catalogue.features)
    sketches: dict[str, Sketch] = {}
    for label, command in commands.items():
        report("Making templates", len(sketches), len(commands))
        takes = digest(sorted(take.id for take in command.takes))
        if (before := old.by_label.get(label)) and before.takes == takes:
            made, sample = [reference.template.unpack() for reference in before.references], before.sample
        else:
            analysed = analysis(label)
            made, sample = [group.template for group in analysed.groups], _sample(analysed)
        sketches[label] = Sketch(takes, made, [templates.outline(template, said) for template in made], sample)
    labels, out = list(sketches), {}
    planned = {label: number for number, label in enumerate(labels) if label not in kept}
    distances = distances_between([sketch.outlines for sketch in sketches.values()], list(planned.values()))
    for label, row in zip(planned, distances, strict=True):
        nearest = np.argsort(row, kind="stable")[: min(tuning.RIVALS, len(labels) - 1)]
        rivals = [labels[n] for rank, n in enumerate(nearest) if not rank or row[n] < tuning.RIVAL_DISTANCE]
        refused = [" ".join(sorted(t.id for t in takes)) for takes in (commands[label].wrong, catalogue.background)]
        inputs = digest([*(f"{name}\n{sketches[name].takes}" for name in (label, *rivals)), *refused])
        out[label] = Plan(sketches[label], {name: sketches[name] for name in rivals}, inputs)
    return out


def _sample(analysis: Analysis) -> Array:
    by_take = [of_take for group in analysis.groups for of_take in group.clips]
    by_take = by_take[:: -(-len(by_take) // tuning.SAMPLE_COPIES)]
    clips = [clip for of_take in by_take for clip in of_take[: tuning.SAMPLE_COPIES // len(by_take)]]
    return Array.of(negatives.shrunk(np.concatenate(clips)))
