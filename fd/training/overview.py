"""What a run says before and after training."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fd.components import Settings
from fd.data.splits import Parts, by_label, groups
from fd.evaluation.labels import SCORE_TITLES, data_label, percent, split_label
from fd.signals.recording import Recording
from fd.training.cache import digest
from fd.training.console import say, show_table
from fd.training.plan import Plan, open_dataset

STAGES = ("waveform", "input", "augment", "model")


def describe_data(config: Settings, recordings: Sequence[Recording], plan: Plan) -> dict[str, Any]:
    """The part of `metrics.json` that is known before training."""
    trained = by_label(plan.parts.train)
    used = {recording.name for recording in plan.parts.train + plan.parts.validation}
    return {
        "data": config["data"]["name"],
        "simulated": open_dataset(config["data"]).simulated,
        "fs_hz": recordings[0].fs_hz,
        "pipeline": {stage: config[stage]["name"] for stage in STAGES},
        "split": plan.parts.kind,
        "leaky": plan.parts.kind == "random_windows",
        "validation": bool(plan.validation),
        # Lets a later evaluation on other data leave out whatever was trained on.
        "trained_on": [digest(recording.samples) for recording in recordings if recording.name in used],
        "found": {
            label: {
                "recordings": len({recording.name for recording in members}),
                "seconds": sum(recording.seconds for recording in members),
                "training_seconds": sum(recording.seconds for recording in trained.get(label, [])),
                "bearings": len(groups(members, "bearing")) or None,
                "split": plan.parts.choices[label].kind,
                "reason": plan.parts.choices[label].reason,
                "bearings_seen": _bearings_seen(plan.parts, label),
            }
            for label, members in sorted(
                by_label(recordings).items(), key=lambda item: plan.classes.index(item[0])
            )
        },
    }


def _bearings_seen(parts: Parts, label: str) -> bool | None:
    """Whether a test bearing of the class was also trained on; None if the recordings do not say."""
    trained, tested = (by_label(part).get(label, []) for part in (parts.train + parts.validation, parts.test))
    if {recording.name for recording in trained} & {recording.name for recording in tested}:
        return True
    if trained and not groups(trained + tested, "bearing"):
        return None
    return bool(set(groups(trained, "bearing")) & set(groups(tested, "bearing")))


def show_data(overview: dict[str, Any]) -> None:
    say(f"Data: {data_label(overview)}, at {overview['fs_hz']:g} Hz")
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


def show_scores(metrics: dict[str, Any], folder: Path) -> None:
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
        [(data_label(metrics), split_label(metrics["split"]), *(percent(metrics[key]) for key in titles))],
    )
    say(f"Results: {folder}")
