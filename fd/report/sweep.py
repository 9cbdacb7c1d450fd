"""A sweep's table, plot and `report.html`."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from fd.evaluation.summary import (
    CHOOSING,
    Outcome,
    Row,
    cell,
    group,
    heading,
    leading,
    references,
    summarise,
    table,
    varied_keys,
)
from fd.report import figures
from fd.report.console import say, show_table
from fd.report.page import figure_style, plain, write_page
from fd.report.tables import latex, markdown
from fd.storage import write_csv, write_text

_QUALITY = ("real_vs_generated", "envelope_gap", "mmd", "kl", "train_on_generated", "ssim", "correlation")
_SHEET_COLUMNS = 5


def summarise_sweep(
    folder: Path, outcomes: Sequence[Outcome], title: str, metrics: Sequence[str], two_way: bool
) -> None:
    """Writes the summary's files and prints its table. `metrics` are the scores shown."""
    rows, keys = summarise(outcomes, leading(metrics)), varied_keys(outcomes)
    write_csv(folder / "summary.csv", rows)
    shown, full = (table(rows, keys, metrics, own, references(outcomes)) for own in (two_way, False))
    write_text(folder / "summary.md", markdown(full))
    write_text(folder / "summary.tex", latex(full))
    _write_report(folder, title, outcomes, rows, metrics, [shown] if shown == full else [shown, full])
    say(f"\n{title} (percent, mean ± deviation)")
    show_table(shown[0], shown[1:])
    for row in (row for row in rows if row["best"]):
        say(f"Best on validation, at {cell(row, CHOOSING)}: {' '.join(f'{key}={row[key]}' for key in keys)}")
    if len(rows) > 1 and not any(row.get(CHOOSING) is not None for row in rows):
        say("No row is marked best: there is no validation part, and choosing by the test scores flatters.")
    say(f"Summary: {folder}")


def _write_report(
    folder: Path,
    title: str,
    outcomes: Sequence[Outcome],
    rows: Sequence[Row],
    scores: Sequence[str],
    tables: Sequence[list[list[str]]],
) -> None:
    keys = varied_keys(outcomes)
    names = [", ".join(row[key] for key in keys) or "all runs" for row in rows]
    splits = " / ".join(dict.fromkeys(row["split_used"] for row in rows if row["runs"]))
    drawn = {
        "scores": _scores(
            names, rows, scores, references(outcomes), f"{', '.join(keys) or 'runs'} (split: {splits})"
        )
    }
    figures.save_png(drawn["scores"], folder / "summary.png")
    judged: dict[str, Row] = {}
    for name, row in zip(names, rows, strict=True):  # settings that share their images are shown once
        if "mmd" in row and all(row["mmd"] != other["mmd"] for other in judged.values()):
            judged[name] = row
    if len(judged) > 1:
        drawn["quality"] = _quality(judged)
    if len(sheets := _samples(dict(zip(names, group(outcomes).values(), strict=True)))) > 1:
        drawn["sheet"] = figures.image_sheet(sheets, count=2)
    failures = [outcome for outcome in outcomes if outcome.metrics is None]
    write_page(
        folder / "report.html",
        "sweep.html",
        title=title,
        tables=tables,
        tested=heading(leading(scores)),
        figures=drawn,
        failures=failures,
    )


@figure_style()
def _scores(
    names: Sequence[str], rows: Sequence[Row], scores: Sequence[str], compared: Sequence[str], title: str
) -> Figure:
    scores = [score for score in scores if any(f"{score}_std" in row for row in rows)] or ["accuracy"]
    figure = Figure(figsize=(8, 1.4 + len(rows) * (0.16 + 0.08 * len(scores))))
    axes = figure.subplots()
    for offset, score in enumerate(scores):
        means, deviations = (
            100 * np.array([row.get(key) for row in rows], float) for key in (score, f"{score}_std")
        )
        places = np.arange(len(rows)) + 0.6 * ((offset + 0.5) / len(scores) - 0.5)
        label = heading(score)
        axes.errorbar(means, places, xerr=np.nan_to_num(deviations), fmt="o", ms=4, capsize=2, label=label)
    for key, marker in zip(compared, cycle("|x+")):
        values = np.array([row.get(key) for row in rows], float)
        axes.plot(values, range(len(rows)), f"k{marker}", ms=9, label=plain(key))
    axes.set_yticks(range(len(rows)), [plain(name) for name in names])
    axes.set(xlabel="percent, mean ± deviation", ylim=(len(rows) - 0.5, -0.5), title=plain(title))
    axes.grid(axis="x", alpha=0.3)
    figure.legend(loc="outside lower center", ncols=4)
    return figure


@figure_style()
def _quality(rows: Mapping[str, Row]) -> Figure:
    figure = Figure(figsize=(10, 1 + 0.25 * len(rows)))
    scores = [score for score in _QUALITY if any(score in row for row in rows.values())]
    for axes, score in zip(
        figure.subplots(1, len(scores), sharey=True, squeeze=False)[0], scores, strict=True
    ):
        ours, control = (
            np.array([row.get(key) for row in rows.values()], float) for key in (score, f"control_{score}")
        )
        axes.barh(range(len(rows)), ours)
        axes.plot(control, range(len(rows)), "k|", ms=11)
        axes.set_yticks(range(len(rows)), [plain(name) for name in rows])
        axes.set(title=textwrap.fill(score.replace("_", " "), 12), ylim=(len(rows) - 0.5, -0.5))
    return figure


def _samples(settings: Mapping[str, Sequence[Outcome]]) -> dict[str, dict[str, np.ndarray]]:
    """Real images, then those of each setting whose generator is another one."""
    columns: dict[str, dict[str, np.ndarray]] = {}
    seen: set[tuple[str, str]] = set()
    for name, (outcome, *_) in settings.items():
        if outcome.metrics and "quality" in outcome.metrics and len(columns) <= _SHEET_COLUMNS:
            with np.load(outcome.folder / "samples.npz") as stored:
                pipeline = outcome.metrics["pipeline"]
                if (kind := (pipeline["input"], pipeline["augment"])) not in seen and stored[
                    "real"
                ].ndim == 5:
                    if not seen:
                        columns[f"real ({kind[0]})"] = dict(
                            zip(stored["classes"], stored["real"], strict=True)
                        )
                    columns[name] = dict(zip(stored["classes"], stored["generated"], strict=True))
                    seen.add(kind)
    return columns
