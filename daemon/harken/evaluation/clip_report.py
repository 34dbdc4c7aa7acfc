"""One self-contained HTML page about a cross-validation."""

import base64
import html
import io
import itertools
from collections.abc import Iterator, Mapping

from matplotlib.figure import Figure

from harken.classifiers.embedding import Embedding
from harken.classifiers.folds import splits
from harken.classifiers.relative import PlaneDtw
from harken.evaluation import clip_plots
from harken.evaluation.crossvalidation import Outcome, Problem, Study

PLOTTED_WORDS = 5
_HEAD = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>Harken: clips</title><style>'
    "body{font-family:sans-serif;margin:2em}td,th{padding:.2em .5em;text-align:right}img{max-width:100%}</style>"
)


def _text(tag: str, text: str) -> str:
    return f'<{tag} dir="auto">{html.escape(text)}</{tag}>'


def _image(figure: Figure, description: str) -> str:
    figure.savefig(png := io.BytesIO(), format="png")
    return f'<p><img alt="{description}" src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"></p>'


def _confusion(outcome: Outcome) -> Iterator[str]:
    yield "<table><tr><th>truth \\ guess</th>" + "".join(_text("th", name) for name in outcome.classes) + "</tr>"
    for name, row in zip(outcome.classes, outcome.confusion, strict=True):
        cells = (f'<td style="background:rgba(60,140,220,{count / row.sum():.2f})">{count}</td>' for count in row)
        yield f"<tr>{_text('th', name)}{''.join(cells)}</tr>"
    yield "</table>"


def _plots(study: Study, problem: Problem, methods: list[str]) -> Iterator[str]:
    yield _text("p", "DTW distances, with the classes in this order: " + ", ".join(dict.fromkeys(problem.clips.labels)))
    yield _image(clip_plots.similarity(problem.clips, raw=study.raw), "The DTW distance between every two clips")
    train, test = splits(problem.split.folds)[0]
    for method in methods if study.binary else ():
        if isinstance(model := study.fit(method, problem, train), Embedding):
            yield _text("h3", f"{method}, first fold")
            yield _image(clip_plots.embedding(model, problem.clips, test), "The embedding, its radii and threshold")
        if isinstance(model, PlaneDtw):
            yield _image(clip_plots.plane(model), "The two distances of each training clip")


def page(study: Study, outcomes: Mapping[str, Outcome], summary: str) -> str:
    measure = "Global F-measure" if study.binary else "Mean class accuracy"
    values = {name: outcome.f_measure if study.binary else outcome.accuracy for name, outcome in outcomes.items()}
    parts = [
        _HEAD,
        "<h1>Cross-validation</h1>",
        _text("p", summary),
        _image(clip_plots.scores(values, measure), measure),
    ]
    for name, outcome in outcomes.items():
        parts += [_text("h2", f"{name}: {values[name]:.1%}"), *_confusion(outcome)]
    for name, problem in itertools.islice(study.problems.items(), PLOTTED_WORDS):
        parts += [_text("h2", name), *_plots(study, problem, list(outcomes))]
    return "\n".join([*parts, "</html>\n"])
