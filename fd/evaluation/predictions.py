"""What a model said of each test window, and the run's `predictions.npz`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fd.storage import atomic

_FILE = "predictions.npz"


@dataclass(frozen=True, eq=False)
class Predictions:
    probabilities: np.ndarray  # (windows, classes)
    labels: np.ndarray  # (windows,)
    verdicts: list[dict[str, Any]]  # one for each recording, with its name and bearing
    recordings: np.ndarray  # (windows,): each one's place among the verdicts

    def columns(self, classes: Sequence[str], noisy: Predictions | None = None) -> dict[str, np.ndarray]:
        """As they are stored. A bearing that is not known is empty text."""
        return {
            "probabilities": self.probabilities,
            "labels": self.labels,
            "classes": np.array(classes),
            "recordings": np.array([own["name"] for own in self.verdicts])[self.recordings],
            "bearings": np.array([own["bearing"] or "" for own in self.verdicts])[self.recordings],
        } | ({"noisy_probabilities": noisy.probabilities} if noisy else {})


def write_predictions(folder: Path, columns: dict[str, Any]) -> None:
    with atomic(folder / _FILE) as draft:
        np.savez_compressed(draft, **columns)


def read_predictions(folder: Path) -> dict[str, np.ndarray]:
    """Empty if the folder has none."""
    if not (folder / _FILE).is_file():
        return {}
    with np.load(folder / _FILE) as stored:
        return dict(stored)
