"""The paper's search for the SDP's lag and angle: classes should look as unlike each other as possible."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from fd.errors import InputError
from fd.evaluation.metrics_file import write_metrics
from fd.evaluation.quality import correlation
from fd.evaluation.summary import Outcome
from fd.inputs.sdp import Sdp
from fd.report.figures import save_png
from fd.report.page import figure_style, write_page
from fd.storage import write_csv
from fd.training.datamodule import VibrationDataModule

_WINDOWS = 100  # per class


def score_point(data: VibrationDataModule, folder: Path) -> float:
    """The sum, over all pairs of classes, of the mean Pearson correlation between their training images."""
    if not isinstance(sdp := data.input, Sdp):
        raise InputError("task=sdp_search needs input=sdp.")
    images = data.by_class(data.plan.train, _WINDOWS)
    score = sum(correlation(*pair) for pair in combinations(images.values(), 2))
    write_metrics(folder, {"L": sdp.L, "g": sdp.g, "correlation": score})
    print(f"L={sdp.L} g={sdp.g}: summed correlation {score:.4f}")
    return score


def summarise(folder: Path, outcomes: Sequence[Outcome]) -> None:
    """The criterion at each lag and angle, averaged over any seeds and folds."""
    points: dict[tuple[float, float], list[float]] = {}
    for result in filter(None, (outcome.metrics for outcome in outcomes)):
        points.setdefault((result["L"], result["g"]), []).append(result["correlation"])
    scores = {point: fmean(values) for point, values in points.items()}
    write_csv(
        folder / "summary.csv",
        [{"L": lag, "g": angle, "correlation": value} for (lag, angle), value in scores.items()],
    )
    lag, angle = min(scores, key=scores.__getitem__)
    best, figure = f"input=sdp input.L={lag:g} input.g={angle:g}", sdp_heat_map(scores)
    save_png(figure, folder / "summary.png")
    write_page(folder / "report.html", "search.html", best=best, figure=figure)
    print(f"\nHeat map: {folder / 'summary.png'}\nBest: {best}")


@figure_style()
def sdp_heat_map(scores: Mapping[tuple[float, float], float]) -> Figure:
    """`scores` holds the summed correlation for each lag and angle."""
    lags, angles = (sorted({point[axis] for point in scores}) for axis in (0, 1))
    grid = np.array([[scores.get((lag, angle), np.nan) for angle in angles] for lag in lags])
    figure = Figure(figsize=(6.5, 4.2))
    axes = figure.subplots()
    figure.colorbar(
        axes.imshow(grid, cmap="viridis_r", aspect="auto"), label="summed correlation between classes"
    )
    for (row, column), value in np.ndenumerate(grid):
        dark = value > (np.nanmin(grid) + np.nanmax(grid)) / 2
        weight = "bold" if value == np.nanmin(grid) else "normal"
        axes.text(
            column, row, f"{value:.3f}", ha="center", va="center", color="w" if dark else "k", weight=weight
        )
    axes.set_xticks(range(len(angles)), [f"{angle:g}" for angle in angles])
    axes.set_yticks(range(len(lags)), [f"{lag:g}" for lag in lags])
    axes.set(
        xlabel="g (degrees)", ylabel="L (samples)", title="SDP search on the training part: lower is better"
    )
    return figure
