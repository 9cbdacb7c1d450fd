"""What a run tells its user. Text is printed as it is, never read as markup."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from fd.evaluation.labels import (
    SCORE_TITLES,
    data_label,
    interval,
    percent,
    protocol_label,
    split_label,
    untested,
)


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)


def say(text: str) -> None:
    _console().print(text, soft_wrap=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for title in header:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    _console().print(table)


def show_data(overview: Mapping[str, Any]) -> None:
    say(f"Data: {data_label(overview)}, at {overview['fs_hz']:g} Hz")
    if overview.get("notice"):
        say(overview["notice"])
    show_table(
        ("class", "recordings", "seconds", "trained on (s)", "bearings", "split", "why"),
        (
            (
                *(label, row["recordings"], f"{row['seconds']:.1f}", f"{row['training_seconds']:.1f}"),
                *(row["bearings"] or "not stated", split_label(row["split"]), row["reason"]),
            )
            for label, row in overview["found"].items()
        ),
    )
    say("Pipeline: " + " ".join(f"{stage}={name}" for stage, name in overview["pipeline"].items()))
    if overview["simulated"] and overview["pipeline"]["waveform"] == "physics":
        say("The data and waveform=physics share a simulator, so the score says nothing of real bearings.")
    if not overview["validation"]:
        say("No validation part: the final weights are kept, and the probabilities are uncalibrated.")


def show_scores(metrics: Mapping[str, Any], folder: Path) -> None:
    seen = {True: "yes", False: "no", None: "unknown"}
    show_table(
        ("class", "test windows", "recall", "precision", "test bearings seen in training"),
        (
            (
                *(label, row["support"], percent(row["recall"]), percent(row["precision"])),
                seen[metrics["found"][label]["bearings_seen"]] if label in metrics["found"] else "",
            )
            for label, row in metrics["per_class"].items()
        ),
    )
    titles = {key: title for key, title in SCORE_TITLES.items() if key in metrics}
    show_table(
        ("data", "split", *titles.values()),
        [
            (data_label(metrics), protocol_label(metrics), *(percent(metrics[key]) for key in titles)),
            ("95% interval", f"of {metrics['resampled']}", *(interval(metrics, key) for key in titles)),
        ],
    )
    if warning := untested(metrics):
        say(warning)
    say(f"Results: {folder}")
