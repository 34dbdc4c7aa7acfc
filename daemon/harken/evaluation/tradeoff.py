"""The plot of misses against mistakes, as the sensitivity moves."""

from pathlib import Path

from harken.errors import HarkenError
from harken.evaluation.streams import Score

SENSITIVITIES = (0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9)
_CURVES = (
    ("miss", "Missed commands, %", 100),
    ("wrong", "Wrong events for each item, %", 100),
    ("alarms_per_hour", "False alarms an hour", 1),
)


def draw(scores: dict[float, Score], chosen: float, path: Path) -> None:
    """One panel for each figure that was measured, over a shared axis of sensitivity."""
    from matplotlib.figure import Figure

    curves = [curve for curve in _CURVES if scores[chosen].rates()[curve[0]] is not None]
    figure = Figure(figsize=(6.5, 0.6 + 2.1 * len(curves)), layout="constrained")
    panels = figure.subplots(max(1, len(curves)), sharex=True, squeeze=False)[:, 0]
    for panel, (name, title, scale) in zip(panels, curves, strict=False):
        panel.plot(list(scores), [scale * (score.rates()[name] or 0) for score in scores.values()], "o-", clip_on=False)
        panel.axvline(chosen, color="grey", linestyle=":")
        panel.set_title(title, loc="left", fontsize=10)
        panel.set_ylim(bottom=0)
        panel.grid(alpha=0.3)
        panel.spines[["top", "right"]].set_visible(False)
    panels[-1].set(xlabel="Sensitivity (the dotted line is the one in use)", xlim=(0, 1))
    try:
        figure.savefig(path, dpi=120)
    except OSError as error:
        raise HarkenError(f"{path}: {error.strerror}: write the plot somewhere else") from None
