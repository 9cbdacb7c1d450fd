"""A run's `report.html` and figure files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from torch import Tensor

from fd.augment.takes import Played
from fd.evaluation.labels import SCORE_TITLES, data_label, interval, protocol_label, split_label, untested
from fd.report import figures
from fd.report.page import write_page
from fd.report.samples import sample_figures


def write_run_report(
    folder: Path,
    metrics: Mapping[str, Any],
    real: Mapping[str, Tensor],
    generated: Mapping[str, Tensor],
    played: Played,
    explanation: Mapping[str, Figure],
) -> None:
    """`real` and `generated` are training inputs by class, and `played` signal. Each may be empty."""
    split = protocol_label(metrics)
    drawn = {
        "confusion": figures.confusion_matrix(metrics["confusion"], metrics["classes"], f"split: {split}")
    }
    drawn |= explanation
    for name, figure in drawn.items():
        figures.save_png(figure, folder / f"{name}.png")
    if metrics["curves"]:
        drawn["curves"] = figures.learning_curves(metrics["curves"])
    if real:
        drawn |= sample_figures(real, generated, played)
    titles = {key: title for key, title in SCORE_TITLES.items() if key in metrics}
    write_page(
        folder / "report.html",
        "run.html",
        m=metrics,
        figures=drawn,
        titles=titles,
        split_label=split_label,
        protocol_label=protocol_label,
        interval=interval,
        untested=untested,
        data_label=data_label,
    )
