"""Intervals and paired tests. They resample whole bearings, as one bearing's windows are much alike.

A recording that names no bearing counts as a bearing of its own. Every score is written as a function of
how often each bearing is drawn, so one draw serves all the seeds, folds and scores of a row.
"""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy.stats import permutation_test

from fd.signals.bearing import NORMAL

Columns = Mapping[str, np.ndarray]  # of one run's `predictions.npz`
_DRAWS, _LEVEL = 2000, 0.95
_MOST_UNITS = 200  # more are dealt into this many groups, which are drawn whole


class Resampled:
    """The mean scores of some runs, as their test bearings are drawn afresh."""

    def __init__(self, runs: Sequence[Columns]) -> None:
        self.runs = runs
        self._names = [np.where(run["bearings"] != "", run["bearings"], run["recordings"]) for run in runs]
        self.units = np.unique(np.concatenate(self._names))
        self.count = min(len(self.units), _MOST_UNITS)
        self.kind = "bearings" if all((run["bearings"] != "").all() for run in runs) else "recordings"

    def __str__(self) -> str:
        return f"{len(self.units)} {self.kind}"

    def scores(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """Each score's `(draws,)` values, for `(draws, count)` weights. NaN where it is undefined."""
        groups = np.random.default_rng(0).permutation(len(self.units)) % self.count
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a draw may lack a class
            each = [
                _scores(run, groups[np.searchsorted(self.units, names)], weights)
                for run, names in zip(self.runs, self._names, strict=True)
            ]
            return {key: np.nanmean([own[key] for own in each if key in own], axis=0) for key in each[0]}

    @cached_property
    def _jackknife(self) -> dict[str, np.ndarray]:
        """The scores on all the bearings, and then without each in turn."""
        return self.scores(np.vstack([np.ones(self.count), 1 - np.eye(self.count)]))

    def intervals(self) -> dict[str, list[float]]:
        """The percentile bootstrap. A score that rests on a single bearing has none."""
        weights = np.random.default_rng(1).multinomial(self.count, [1 / self.count] * self.count, _DRAWS)
        return {
            key: np.nanquantile(values, [(1 - _LEVEL) / 2, (1 + _LEVEL) / 2]).tolist()
            for key, values in self.scores(weights.astype(float)).items()
            if np.isfinite(self._jackknife[key]).all()
        }

    def p_value(self, other: Resampled, score: str) -> float | None:
        """Two-sided, for runs on the same bearings: each bearing's share of the difference changes sign."""
        undefined = np.array([np.nan])
        difference = self._jackknife.get(score, undefined) - other._jackknife.get(score, undefined)
        if not np.isfinite(difference).all():
            return None
        shares = (self.count * difference[0] - (self.count - 1) * difference[1:]).round(10)
        test = permutation_test([shares], np.mean, permutation_type="samples", rng=np.random.default_rng(2))
        return float(test.pvalue)


def _scores(run: Columns, units: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """As `classification_scores` defines them."""
    labels, faults = run["labels"], run["classes"] != NORMAL

    def drawn(classes: np.ndarray, counted: np.ndarray | int = 1) -> np.ndarray:
        """`(draws, classes)` windows."""
        counts = np.zeros((weights.shape[1], len(faults)))
        np.add.at(counts, (units, classes), counted)
        return weights @ counts

    called, support = run["probabilities"].argmax(axis=1), drawn(labels)
    hits = drawn(labels, called == labels)
    aurocs = np.stack(
        [_auroc(own, labels == n, units, weights) for n, own in enumerate(run["probabilities"].T)], axis=1
    )
    scores = {
        "accuracy": hits.sum(axis=1) / support.sum(axis=1),
        "balanced_accuracy": np.nanmean(hits / support, axis=1),
        "macro_f1": np.nanmean(np.where(support, 2 * hits / (support + drawn(called)), np.nan), axis=1),
        "macro_auroc": np.nanmean(aurocs, axis=1),
        "fault_auroc": np.nanmean(aurocs[:, faults], axis=1),
        "false_alarm_rate": 1 - hits[:, ~faults].sum(axis=1) / support[:, ~faults].sum(axis=1),
    }
    if "noisy_probabilities" in run:
        hits = drawn(labels, run["noisy_probabilities"].argmax(axis=1) == labels)
        scores["noisy_balanced_accuracy"] = np.nanmean(hits / support, axis=1)
    return scores


def _auroc(values: np.ndarray, positive: np.ndarray, units: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`(draws,)`, from how many pairs of windows each two bearings have in the right order."""
    count = weights.shape[1]
    wins = np.zeros((count, count))
    for unit in np.unique(units[~positive]):
        negatives = np.sort(values[~positive & (units == unit)])
        below = sum(np.searchsorted(negatives, values[positive], side) for side in ("left", "right")) / 2
        wins[:, unit] = np.bincount(units[positive], below, count)
    sizes = [weights @ np.bincount(units[side], minlength=count) for side in (positive, ~positive)]
    return ((weights @ wins) * weights).sum(axis=1) / (sizes[0] * sizes[1])
