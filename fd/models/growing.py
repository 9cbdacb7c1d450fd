"""Grows forests of scikit-learn's trees.

scikit-learn's own forest classes spend longer on checking and copying each tree than a few hundred rows
take to grow it, so the bagging is done here. The trees are regressors on one-hot labels, whose squared
error is the Gini impurity, because a classifier examines its labels afresh for every tree.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from fd.models.base import Examples, Task
from fd.models.vectors import vectors

# random: the best split among sqrt(features), on a bootstrap sample. extra: the best of sqrt(features)
# random splits. completely_random: one random split.
Kind = Literal["random", "extra", "completely_random"]

MOST_ROWS = 20_000  # that one tree sees; this bounds a forest's size however long the recordings are
_TREES_PER_JOB = 25  # fixed, so that the trees do not depend on the number of threads


@dataclass(frozen=True, eq=False)
class Table:
    """What trees are grown on."""

    features: np.ndarray  # (rows, features), float32
    labels: np.ndarray  # (rows,)
    classes: int
    class_weights: np.ndarray | None = None
    most_rows: int = MOST_ROWS  # that one tree sees; each few trees draw their own

    @classmethod
    def of(cls, train: Examples, task: Task, class_weights: Tensor | None) -> Table:
        features = vectors(train.inputs, task).float().numpy(force=True)
        if not np.isfinite(features).all():  # the trees' own check is switched off
            raise ValueError("trees cannot be grown on features that are not finite")
        weights = None if class_weights is None else class_weights.double().numpy(force=True)
        return cls(features, train.labels.numpy(force=True), task.classes, weights)


def grow(kind: Kind, trees: int, table: Table, rows: np.ndarray, rng: np.random.Generator) -> list[Any]:
    """Trees grown until pure on the table's `rows`, in the form that `Forests.keep` takes."""
    counts = [min(_TREES_PER_JOB, trees - first) for first in range(0, trees, _TREES_PER_JOB)]

    def job(count: int, seed: int) -> list[Any]:
        return _grow(kind, count, table, rows, np.random.RandomState(seed))

    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        return [
            tree for part in pool.map(job, counts, rng.integers(2**32, size=len(counts))) for tree in part
        ]


def _grow(kind: Kind, trees: int, table: Table, rows: np.ndarray, state: np.random.RandomState) -> list[Any]:
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

    rows = rows[capped(table.labels[rows], table.most_rows, state)]
    features, labels = np.asfortranarray(table.features[rows]), table.labels[rows]
    targets = np.eye(table.classes)[labels]
    # Weights cannot change a split that is made at random.
    weights = (
        None if table.class_weights is None or kind == "completely_random" else table.class_weights[labels]
    )
    grower = (DecisionTreeRegressor if kind == "random" else ExtraTreeRegressor)(
        max_features=1 if kind == "completely_random" else "sqrt", random_state=state
    )
    grown = []
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for _ in range(trees):
            drawn = weights
            if kind == "random":
                draws = np.bincount(state.randint(len(rows), size=len(rows)), minlength=len(rows))
                drawn = draws * (1.0 if weights is None else weights)
            grown.append(grower.fit(features, targets, sample_weight=drawn, check_input=False).tree_)
    return grown


def capped(labels: np.ndarray, most: int, state: np.random.RandomState) -> np.ndarray:
    """The indexes of at most `most` rows, drawn so that the largest classes give way first."""
    if len(labels) <= most:
        return np.arange(len(labels))
    turn = np.empty(len(labels), dtype=np.int64)
    for label in np.unique(labels):
        turn[labels == label] = state.permutation(np.count_nonzero(labels == label))
    return np.sort(np.argsort(turn, kind="stable")[:most])


def votes(trees: list[Any], features: np.ndarray) -> np.ndarray:
    """`(rows, classes)`: the mean class vector of freshly grown trees."""
    features = np.ascontiguousarray(features)
    return reduce(np.add, (tree.predict(features) for tree in trees))[:, :, 0] / len(trees)
