"""From takes to references, through five stages: examples, staleness, mining, fitting and advice."""

import itertools
from collections.abc import Container, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from harken.arrays import Floats
from harken.features.frontend import weighting
from harken.progress import Report
from harken.recognisers.commands import advice, background, examples, fitting, mining, staleness, templates
from harken.recognisers.commands.compiled import CompiledCommand, CompiledCommands
from harken.recognisers.contract import Recordings
from harken.recognisers.sounds.kinds.speech import NOT_SPEECH, not_speech


def compile_commands(old: CompiledCommands, recordings: Recordings, report: Report) -> CompiledCommands:
    name_what_is_not_speech(new := fitted(old, recordings, report), old, recordings)
    return new


def fitted(
    old: CompiledCommands, recordings: Recordings, report: Report, only: Container[str] | None = None
) -> CompiledCommands:
    """Fit to listen with. With `only`, any other command that has been compiled stays as it is, even if out of date."""
    catalogue = recordings.catalogue
    if not catalogue.of_kind(old.kind):
        return CompiledCommands()
    analyses = examples.Analyses(recordings)
    done = {label: c for label, c in old.by_label.items() if only is not None and label not in only}
    plans = staleness.plans(old, catalogue, analyses.keep, report, kept=done)
    done |= {label: c for label, c in old.by_label.items() if label in plans and c.inputs == plans[label].inputs}
    stale = {label: plan for label, plan in plans.items() if label not in done}
    room = background.encoded(old.background, recordings, report)
    mined = mining.mine(recordings, room, stale)
    if only and stale:
        mined = _begun(mined)
    for number, (label, plan) in enumerate(stale.items()):
        report("Calibrating", number, len(stale))
        done[label] = _command(analyses.take(label), plan, mined, weighting(catalogue.features))
    return CompiledCommands({label: done[label] for label in catalogue.of_kind(old.kind)}, room)


def _begun(mined: Iterator[mining.Negatives]) -> Iterator[mining.Negatives]:
    """Somebody waits for a correction, so another core mines the first template while its takes are being copied."""
    aside = ThreadPoolExecutor(1)
    first = aside.submit(next, mined)
    aside.shutdown(wait=False)
    return itertools.chain(map(Future.result, [first]), mined)


def name_what_is_not_speech(new: CompiledCommands, old: CompiledCommands, recordings: Recordings) -> None:
    """In the findings. It loads the data of sounds, for which listening with a correction should not have to wait."""
    for label, command in new.by_label.items():
        if (before := old.by_label.get(label)) and before.takes == command.takes:
            named = {take: problem for take, problem in before.findings.odd_takes.items() if problem == NOT_SPEECH}
        else:
            named = not_speech(recordings, label)
        command.findings.odd_takes |= named


def _command(
    analysis: examples.Analysis, plan: staleness.Plan, mined: Iterator[mining.Negatives], said: Floats
) -> CompiledCommand:
    references, separations = [], []
    wholes = [outline for rival in plan.rivals.values() for outline in rival.outlines]
    for own, outline in zip(analysis.groups, plan.own.outlines, strict=True):
        made = fitting.fit(own, negatives := next(mined))
        made.reference.linger_frames = max((templates.goes_on(outline, whole) for whole in wholes), default=0)
        references.append(made.reference)
        separations.append(advice.separation(made, negatives))
        del negatives  # before the next are mined
    findings = advice.findings(analysis, plan, separations, said)
    return CompiledCommand(plan.own.takes, plan.inputs, plan.own.sample, references, analysis.is_short, findings)
