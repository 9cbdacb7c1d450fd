"""A run's `report.html` and figure files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch import Tensor

from fd.evaluation.labels import SCORE_TITLES, data_label, split_label, untested
from fd.evaluation.signal_quality import Played
from fd.report import figures
from fd.report.page import write_page
from fd.report.samples import sample_figures


def write_run_report(
    folder: Path,
    metrics: Mapping[str, Any],
    real: Mapping[str, Tensor],
    generated: Mapping[str, Tensor],
    played: Played,
) -> None:
    """`real` and `generated` are training inputs by class, and `played` signal. Each may be empty."""
    split = split_label(metrics["split"])
    drawn = {
        "confusion": figures.confusion_matrix(metrics["confusion"], metrics["classes"], f"split: {split}")
    }
    figures.save_png(drawn["confusion"], folder / "confusion.png")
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
        untested=untested,
        data_label=data_label,
    )
