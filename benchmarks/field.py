"""`python -m benchmarks field`: the built-in model on the rigs in FD_DATA/field, each from its manifest.

A figure is taken for each rig, then averaged over the rigs that have such recordings. Rows without a label
are not scored. Since the verdict's thresholds were set with these rigs in view, each rig is also scored with
the thresholds that do best on the other rigs alone.
"""

import csv
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.tables import RESULTS
from fd.data.base import Dataset
from fd.data.manifest import read_manifest
from fd.data.readers import read_channel
from fd.diagnosis.batch import Facts, diagnose_channels, stated_recording
from fd.diagnosis.collection import Collection
from fd.diagnosis.forecast import time_to_danger
from fd.diagnosis.opening import open_model
from fd.diagnosis.points import ranked_points
from fd.diagnosis.result import DANGER
from fd.diagnosis.thresholds import Thresholds
from fd.diagnosis.verdict import Hearing, hear
from fd.signals.bearing import FAULTS, NORMAL
from fd.storage import write_csv

CHOICES = {
    "line_db": (12.0, 14.0, 16.0),
    "under_db": (0.0, 6.0, 100.0),
    "naming": (0.15, 0.3, 0.5),
    "contested": (0.5, 0.8, 0.95),
    "suspicion": (0.4, 0.6, 0.8),
    "impacts_db": (16.0, 20.0, 24.0),
}
# What a point of each figure is worth when thresholds are chosen: a wrong answer costs more than none.
_WORTH = {"named": 1.0, "called_normal": -3.0, "false_alarms": -3.0, "cleared": 1.0}

Scores = dict[str, float | None]


@dataclass(frozen=True, eq=False)
class Case:
    label: str
    verdict: str  # as diagnose.py gives it
    hearing: Hearing


def read_rig(manifest: Path) -> list[Case]:
    """The sound recordings, and the faults that a plain envelope spectrum shows."""
    with manifest.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    model, cases = open_model(None), []
    for entry, row in zip(read_manifest(manifest), rows, strict=True):
        if row["label"] == NORMAL or row.get("line") == "yes":
            channel, facts = read_channel(entry.path, entry.channel), Facts().under(entry)
            hearing = hear(stated_recording(channel, facts)[0], model)
            cases.append(Case(row["label"], diagnose_channels([channel], model, facts).verdict, hearing))
    return cases


def score(labels: Sequence[str], verdicts: Sequence[str]) -> Scores:
    pairs = list(zip(labels, verdicts, strict=True))
    faulty = [(label, verdict) for label, verdict in pairs if label != NORMAL]
    sound = [verdict for label, verdict in pairs if label == NORMAL]
    hits = {
        "named": [verdict == label for label, verdict in faulty],
        "called_normal": [verdict == NORMAL for _, verdict in faulty],
        "false_alarms": [verdict in FAULTS for verdict in sound],
        "cleared": [verdict == NORMAL for verdict in sound],
    }
    return {key: 100 * float(np.mean(values)) if values else None for key, values in hits.items()}


def average(rigs: Sequence[Scores]) -> Scores:
    known = {key: [rig[key] for rig in rigs if rig[key] is not None] for key in _WORTH}
    return {key: float(np.mean(values)) if values else None for key, values in known.items()}


def left_out(rigs: dict[str, list[Case]]) -> dict[str, tuple[Thresholds, Scores]]:
    """Each rig's scores under the thresholds that the others choose. Of equals, the most central wins."""
    model, middle = open_model(None), [values[1] for values in CHOICES.values()]
    grid = sorted(
        product(*CHOICES.values()), key=lambda values: np.count_nonzero(np.subtract(values, middle))
    )
    table = {
        thresholds: {
            rig: score(
                [case.label for case in cases],
                [case.hearing.judged(model, thresholds).verdict for case in cases],
            )
            for rig, cases in rigs.items()
        }
        for thresholds in (Thresholds(**dict(zip(CHOICES, values, strict=True))) for values in grid)
    }

    def worth(thresholds: Thresholds, without: str) -> float:
        means = average([scores for rig, scores in table[thresholds].items() if rig != without])
        return round(sum(_WORTH[key] * (value or 0) for key, value in means.items()), 6)

    chosen = {rig: max(table, key=lambda thresholds, rig=rig: worth(thresholds, rig)) for rig in rigs}
    return {rig: (thresholds, table[thresholds][rig]) for rig, thresholds in chosen.items()}


def run_to_failure(manifest: Path) -> list[dict[str, Any]]:
    """A row for each point of a rig that ran until a bearing failed. `life` is the share of that run."""
    with manifest.open(encoding="utf-8", newline="") as file:
        lives = {row["path"]: float(row["life"]) for row in csv.DictReader(file) if row.get("life")}
    files = Collection([], manifest, None, open_model(None), Facts())
    if lives:
        files.read_all()
    rows = []
    for point in sorted(ranked_points(files.results), key=lambda point: point.name):
        series, life = point.series, lambda snapshot: 100 * lives[Path(snapshot.file).name]
        named = next((each for each in series if each.is_fault), None)
        # Among the points of its shaft, at each moment from its first named fault on.
        moments = [each.time for each in series[series.index(named) :]] if named else []
        firsts = [
            ranked_points(each for each in files.results if each.time <= now)[0].name == point.name
            for now in moments
        ]
        ranges = [
            (snapshot, days)
            for count, snapshot in enumerate(series, 1)
            if (days := time_to_danger(series[:count]))
        ]
        waits = [
            next(
                (
                    (each.time - at.time) / timedelta(days=1)
                    for each in series
                    if each.time > at.time and each.status == DANGER
                ),
                None,
            )
            for at, _ in ranges
        ]
        rows.append(
            {
                "rig": manifest.parent.name,
                "point": point.name,
                "first_raised": next((life(each) for each in series if each.is_raised), None),
                "raised_for_good": point.since and life(point.since),
                "first_danger": next((life(each) for each in series if each.status == DANGER), None),
                "fault_named": named and life(named),
                "ranked_first": f"{sum(firsts)} of {len(firsts)}" if firsts else None,
                "last_status": point.status,
                "ranges_given": len(ranges),
                "ranges_held": sum(
                    wait is not None and low <= wait <= high
                    for (_, (low, high)), wait in zip(ranges, waits, strict=True)
                ),
                "danger_came_sooner": sum(
                    wait is not None and wait < low for (_, (low, _)), wait in zip(ranges, waits, strict=True)
                ),
            }
        )
    return rows


def record(name: str, rows: list[dict[str, Any]]) -> None:
    rows = [
        {key: f"{value:.1f}" if isinstance(value, float) else value for key, value in row.items()}
        for row in rows
    ]
    write_csv(RESULTS / f"{name}.csv", rows)
    for row in rows:
        print(", ".join(f"{key} {value}" for key, value in row.items() if value is not None))


def main() -> None:
    manifests = sorted(Dataset().folder("field").glob("*/manifest.csv"))
    rigs = {path.parent.name: cases for path in manifests if (cases := read_rig(path))}
    if len(rigs) < 2:
        raise SystemExit(f"{Dataset().folder('field')} holds fewer than two labelled rigs. Set FD_DATA.")
    rows = []
    for rig, cases in rigs.items():
        sound = sum(case.label == NORMAL for case in cases)
        scores = score([case.label for case in cases], [case.verdict for case in cases])
        rows.append({"rig": rig, "faulty": len(cases) - sound, "sound": sound, **scores})
    counts = {key: sum(row[key] for row in rows) for key in ("faulty", "sound")}
    held = left_out(rigs)
    rows += [
        {"rig": "mean", **counts, **average(rows)},
        {"rig": "mean with each left out", **counts, **average([scores for _, scores in held.values()])},
    ]
    record("field", rows)
    for rig, (thresholds, _) in held.items():
        print(f"Chosen without {rig}: {asdict(thresholds)}")
    runs = [row for path in manifests for row in run_to_failure(path)]
    failed = [row for row in runs if row["last_status"] == DANGER]
    totals = {
        key: sum(row[key] for row in failed) for key in ("ranges_given", "ranges_held", "danger_came_sooner")
    }
    record("run_to_failure", [*runs, {"rig": "failed", "point": f"all {len(failed)}", **totals}])
