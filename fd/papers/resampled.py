"""How far an accuracy moves when the test set is drawn again."""

import numpy as np

from fd.evaluation.scoring import Predictions

SETS, SET_SIZE = 200, 10_000  # the GAF paper's


def scores(predictions: Predictions) -> dict[str, float]:
    return resampled_accuracy(predictions.probabilities.argmax(axis=1) == predictions.labels)


def resampled_accuracy(correct: np.ndarray, seed: int = 0) -> dict[str, float]:
    """The least, median and greatest accuracy of test sets drawn with replacement from `(windows,)` hits.

    The spread shows the luck of the draw alone, and not that of training or of the recordings.
    """
    scores = np.random.default_rng(seed).binomial(SET_SIZE, np.mean(correct), SETS) / SET_SIZE
    return {
        "resampled_min": float(scores.min()),
        "resampled_median": float(np.median(scores)),
        "resampled_max": float(scores.max()),
    }
