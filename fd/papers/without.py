"""The accuracy without one test file, to show how much of the error it holds."""

import numpy as np

from fd.evaluation.scoring import Predictions


def scores(predictions: Predictions, file: str) -> dict[str, float]:
    """`file` is the name of its recordings, but for any `:channel`."""
    others = np.array([own["name"].partition(":")[0] != file for own in predictions.verdicts])
    right = predictions.probabilities.argmax(axis=1) == predictions.labels
    return {"accuracy_without": float(right[others[predictions.recordings]].mean())}
