"""A sweep's table: one row for each setting, with its scores' means, deviations and intervals."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fd.data.splits import KINDS
from fd.evaluation.labels import SCORE_TITLES, data_label, protocol_label
from fd.evaluation.predictions import read_predictions
from fd.evaluation.uncertainty import Resampled

REPEATS = ("seed", "split.fold")
FRACTIONS = (*SCORE_TITLES, "fault_auroc")
CHOOSING = "validation_balanced_accuracy"
_VALIDATION = [f"validation_{key}" for key in FRACTIONS if not key.startswith("noisy")]
_COUNTS = ("right", "wrong", "missed", "false_alarms", "healthy")
Row = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """One job of a sweep."""

    folder: Path
    overrides: Mapping[str, str]
    metrics: dict[str, Any] | None  # None if it failed
    references: Mapping[str, float] = field(default_factory=dict)  # figures to compare with, in percent
    error: str | None = None


def varied_keys(outcomes: Sequence[Outcome]) -> list[str]:
    keys = dict.fromkeys(key for outcome in outcomes for key in outcome.overrides if key not in REPEATS)
    return [
        key for key in keys if key == "case" or len({outcome.overrides.get(key) for outcome in outcomes}) > 1
    ]


def references(outcomes: Sequence[Outcome]) -> list[str]:
    return list(dict.fromkeys(key for outcome in outcomes for key in outcome.references))


def group(outcomes: Sequence[Outcome]) -> dict[tuple[str, ...], list[Outcome]]:
    """The outcomes by the values of the varied keys."""
    keys, settings = varied_keys(outcomes), defaultdict(list)
    for outcome in outcomes:
        settings[tuple(outcome.overrides.get(key, "") for key in keys)].append(outcome)
    return dict(settings)


def summarise(outcomes: Sequence[Outcome], tested: str = "balanced_accuracy") -> list[Row]:
    """Among the rows that were tested on the same bearings, each one's `tested` score is compared with the
    first's, and validation chooses the best.
    """
    keys, rows = varied_keys(outcomes), []
    peers: dict[tuple[str, ...], list[tuple[Row, Resampled]]] = defaultdict(list)
    for values, members in group(outcomes).items():
        rows.append(row := dict(zip(keys, values, strict=True)) | _row(members))
        runs = [read_predictions(outcome.folder) for outcome in members if outcome.metrics]
        if runs and all("bearings" in run for run in runs):  # fd 0.1.0 did not store them
            resampled = Resampled(runs)
            peers[row["dataset"], *resampled.units].append((row, resampled))
            for key, (low, high) in resampled.intervals().items():
                row |= {f"{key}_ci_low": low, f"{key}_ci_high": high} if key in row else {}
            row["resampled"] = str(resampled)
        row |= {"p_value": None, "best": None}
    for (_, first), *others in peers.values():
        for row, resampled in others:
            row["p_value"] = resampled.p_value(first, tested)
    for compared in ([row for row, _ in own] for own in peers.values() if len(own) > 1):
        if all(row[CHOOSING] is not None for row in compared):
            max(compared, key=lambda row: row[CHOOSING])["best"] = "yes"
    return rows


def leading(scores: Sequence[str]) -> str:
    """The one of the scores shown that gets its interval shown too, and is tested."""
    return next(
        (key for key in ("balanced_accuracy", *scores) if key in scores and key in FRACTIONS), "accuracy"
    )


def _row(members: Sequence[Outcome]) -> Row:
    done = [(outcome.overrides.get("seed"), outcome.metrics) for outcome in members if outcome.metrics]
    row: Row = {"runs": len(done), "failed": len(members) - len(done), **members[0].references}
    if not done:
        return row
    first = done[0][1]
    row["dataset"] = data_label(first)
    row["split_used"] = protocol_label(
        max((own for _, own in done), key=lambda own: KINDS.index(own["split"]))
    )
    row[CHOOSING] = None
    done = [(seed, metrics | metrics.get("own_scores", {})) for seed, metrics in done]
    for key in (*FRACTIONS, *first.get("own_scores", ()), *_VALIDATION):
        by_seed = defaultdict(list)
        for seed, metrics in done:
            if metrics.get(key) is not None:
                by_seed[seed].append(metrics[key])
        if values := [value for own in by_seed.values() for value in own]:
            row |= {key: statistics.fmean(values), f"{key}_std": _deviation(values)}
            if len(values) > len(by_seed):
                row[f"{key}_seed_std"] = _deviation([statistics.fmean(own) for own in by_seed.values()])
    columns = defaultdict(list)
    for _, metrics in done:
        times = {f"{stage}_seconds": seconds for stage, seconds in metrics["seconds"].items()}
        others = {key: metrics[key] for key in _COUNTS} | metrics.get("quality", {})
        for key, value in (others | times | {"seconds": sum(times.values())}).items():
            if value is not None:
                columns[key].append(value)
    return row | {key: statistics.fmean(values) for key, values in columns.items()}


def _deviation(values: Sequence[float]) -> float | None:
    return statistics.stdev(values) if len(values) > 1 else None


def cell(row: Mapping[str, Any], key: str, reference: bool = False) -> str:
    """A value as it is shown: a score in percent with its deviation, any other number to three figures."""
    if key.endswith("_ci") and row.get(f"{key}_low") is not None:
        return f"{100 * row[f'{key}_low']:.1f} to {100 * row[f'{key}_high']:.1f}"
    value = row.get(key)
    if value is None or isinstance(value, str):
        return value or "-"
    if f"{key}_std" in row:
        deviation = row[f"{key}_std"]
        return f"{100 * value:.1f}" + (f" ± {100 * deviation:.1f}" if deviation is not None else "")
    if reference:
        return f"{value:g}"
    if key == "p_value":
        return f"{value:.3f}" if value >= 0.001 else "under 0.001"
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def table(
    rows: Sequence[Row], keys: Sequence[str], scores: Sequence[str], two_way: bool, references: Sequence[str]
) -> list[list[str]]:
    """The header and the rows as text."""
    if two_way and "case" in keys:
        others = [key for key in keys if key != "case"]
        if others and not any("__" in row["case"] for row in rows):
            return pivot(rows, others, scores[0])
        if not others and all("__" in row["case"] for row in rows):
            return grid(rows, scores[0], references)
    shown = [key for key in scores if any(key in row for row in rows)]
    if (lead := leading(scores)) in shown:
        shown.insert(shown.index(lead) + 1, f"{lead}_ci")
    optional = (
        "failed",
        *shown,
        "noisy_balanced_accuracy",
        "p_value",
        CHOOSING,
        "best",
        *references,
        "seconds",
    )
    present = [key for key in optional if key in shown or any(row.get(key) for row in rows)]
    columns = list(dict.fromkeys([*keys, "dataset", "split_used", "runs", *present]))
    header = [key if key in keys else heading(key) for key in columns]
    return [header, *([cell(row, key, key in references) for key in columns] for row in rows)]


def heading(key: str) -> str:
    own = {"fault_auroc": "fault AUROC", "split_used": "split", "dataset": "data", "p_value": "p"}
    return "95% interval" if key.endswith("_ci") else (SCORE_TITLES | own).get(key, key.replace("_", " "))


def grid(rows: Sequence[Row], score: str, references: Sequence[str]) -> list[list[str]]:
    """Cases named ROW__COLUMN as a two-way table: the score, its references and the classifier's time."""
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        name, _, column = row["case"].partition("__")
        notes = [f"{key} {cell(row, key, True)}" for key in references if row.get(key) is not None]
        notes += [f"{cell(row, 'classifier_seconds')} s"] if "classifier_seconds" in row else []
        cells[name][column] = cell(row, score) + (f" ({'; '.join(notes)})" if notes else "")
    columns = list(dict.fromkeys(column for own in cells.values() for column in own))
    split = next(row["split_used"] for row in rows if row["runs"])
    body = [[name, *(own.get(column, "-") for column in columns)] for name, own in cells.items()]
    return [[f"{SCORE_TITLES[score]}, split {split}", *columns], *body]


def pivot(rows: Sequence[Row], keys: Sequence[str], score: str) -> list[list[str]]:
    """A row for each case, a column for each setting of the other `keys`, and the mean over the columns."""
    cases: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        cases[row["case"]][", ".join(row[key] for key in keys)] = row
    columns, body = list(dict.fromkeys(column for own in cases.values() for column in own)), []
    for name, own in cases.items():
        cells = [own.get(column, {}) for column in columns]
        values = [row[score] for row in cells if row.get(score) is not None]
        mean = f"{100 * statistics.fmean(values):.1f}" if len(values) == len(cells) else "-"
        body.append([name, *(cell(row, score) for row in cells), mean])
    splits = " / ".join(dict.fromkeys(row["split_used"] for row in rows if row["runs"]))
    return [[f"{SCORE_TITLES.get(score, score)}, split {splits}", *columns, "mean"], *body]
