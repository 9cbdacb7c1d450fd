"""How scores and splits are named wherever they are shown."""

from collections.abc import Mapping
from typing import Any

SCORE_TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "noisy_balanced_accuracy": "balanced accuracy in noise",
    "macro_f1": "macro F1",
    "macro_auroc": "macro AUROC",
    "false_alarm_rate": "false alarms",
}


def split_label(kind: str) -> str:
    return f"{kind} (leaky)" if kind == "random_windows" else kind


def protocol_label(metrics: Mapping[str, Any]) -> str:
    """The split, and whether the model had unlabelled signal from the test side."""
    mark = " (used unlabelled target signal)" if metrics.get("used_unlabelled_target") else ""
    return split_label(metrics["split"]) + mark


def interval(metrics: Mapping[str, Any], key: str) -> str:
    return " to ".join(map(percent, metrics.get("intervals", {}).get(key, ())))


def percent(fraction: float | None, digits: int = 1) -> str:
    return "–" if fraction is None else f"{100 * fraction:.{digits}f}%"


def data_label(metrics: Mapping[str, Any]) -> str:
    name = metrics["data"]
    return f"{name} (simulated)" if metrics["simulated"] and name != "simulated" else name


def untested(metrics: Mapping[str, Any]) -> str | None:
    """What stands in place of the accuracy if the test part is all healthy."""
    if metrics["faults_tested"]:
        return None
    return "Fault detection is untested: the test part holds no fault, so only false alarms were measured."
