"""A deep forest (gcForest): multi-grained scanning, then a cascade that stops growing by itself."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fd.errors import InputError, require_count
from fd.models.base import Estimator, Examples, Task
from fd.models.folds import Fold, purged_folds
from fd.models.forest import Forests, vote_logits
from fd.models.growing import MOST_ROWS, Kind, Table, capped, grow, votes
from fd.models.vectors import vector_size, vectors

_SCANNER: tuple[Kind, ...] = ("random", "completely_random")
_LEVEL = 2 * _SCANNER
_POSITIONS = 8  # of a scanning window, at most; so a grain's vector does not grow with the features
_MOST_LEVELS = 100

log = logging.getLogger(__name__)


class DeepForest(Estimator):
    """`grains` are the scanning windows as fractions of the features; with none, the cascade takes those.

    A forest's trees are shared out among the folds. A training row's class vector comes from the trees
    that did not see its signal, and a new row's from all of them. A tree sees `rows` examples for each
    class, which bounds its size.
    """

    def __init__(
        self,
        task: Task,
        grains: Sequence[float] = (0.25, 0.375, 0.5),
        scan_trees: int = 30,
        trees: int = 500,
        folds: int = 3,
        max_levels: int = 10,
        patience: int = 3,
        rows: int = 120,
    ) -> None:
        super().__init__(task)
        for key, value in {
            "scan_trees": scan_trees,
            "trees": trees,
            "max_levels": max_levels,
            "patience": patience,
            "rows": rows,
        }.items():
            require_count(f"model.{key}", value)
        require_count("model.folds", folds, least=2)
        if max_levels > _MOST_LEVELS:
            raise InputError(f"model.max_levels={max_levels} is too many. Give at most {_MOST_LEVELS}.")
        if not isinstance(grains, Sequence) or not all(
            isinstance(g, int | float) and 0 < g <= 1 for g in grains
        ):
            raise InputError(
                f"model.grains={grains} is not valid. List fractions of the features, such as [0.25,0.5]."
            )
        self.windows = [_windows(vector_size(task), grain) for grain in grains]
        self.scan_trees, self.trees, self.folds, self.patience = scan_trees, trees, folds, patience
        self.most_rows = min(rows * task.classes, MOST_ROWS)
        self.scanners: Any = nn.ModuleList(Forests(task.classes) for _ in grains)
        self.levels: Any = nn.ModuleList(Forests(task.classes) for _ in range(max_levels))
        self.scores: list[float] = []  # out-of-fold mean recall of each level that the last fit tried

    def fit(self, train: Examples, class_weights: Tensor | None, seed: int) -> None:
        for modules in self.scanners, self.levels:
            for index in range(len(modules)):
                modules[index] = Forests(self.task.classes)
        rows = capped(train.labels.numpy(), MOST_ROWS, np.random.RandomState(seed))
        train = Examples(train.inputs[rows], train.labels[rows], train.spans[rows])
        table = replace(Table.of(train, self.task, class_weights), most_rows=self.most_rows)
        rng = np.random.default_rng(seed)
        folds = purged_folds(table.labels, train.spans, self.folds)
        if any(set(table.labels[fold.train]) != set(table.labels) for fold in folds):
            log.warning(
                "deep_forest: a class has too little signal for %d folds that do not overlap, so there is "
                "one level and no scanning. Give more signal or a shorter data.window.",
                self.folds,
            )
            self.levels[0].keep(
                [grow(kind, self.trees, table, np.arange(len(train)), rng) for kind in _LEVEL]
            )
            return
        grains = [self._fit_scanner(index, table, folds, rng) for index in range(len(self.scanners))]
        self._fit_cascade(grains or [table.features], table, folds, train.spans[:, 0] >= 0, rng)

    def _fit_scanner(
        self, index: int, table: Table, folds: list[Fold], rng: np.random.Generator
    ) -> np.ndarray:
        """Every position of the window is a row of its own, with its example's label and fold."""
        positions, width = self.windows[index].shape
        pieces = replace(
            table,
            features=table.features.take(self.windows[index], axis=1).reshape(-1, width),
            labels=table.labels.repeat(positions),
            most_rows=table.most_rows * positions,
        )
        folds = [
            Fold(*((rows[:, None] * positions + np.arange(positions)).ravel() for rows in fold))
            for fold in folds
        ]
        forests, class_vectors = _cross_fit(_SCANNER, self.scan_trees, pieces, folds, rng)
        self.scanners[index].keep(forests)
        return class_vectors.reshape(len(table.labels), -1)

    def _fit_cascade(
        self,
        grains: list[np.ndarray],
        table: Table,
        folds: list[Fold],
        real: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        # Generated rows are easy and may resemble any fold, so real rows judge a class that has some.
        judges = real | ~np.isin(table.labels, table.labels[real])
        class_vectors = np.zeros((len(table.labels), 0, self.task.classes), dtype=np.float32)
        self.scores = []
        for depth, level in enumerate(self.levels):
            features = np.hstack([grains[_turn(depth, len(grains))], class_vectors.reshape(len(real), -1)])
            forests, class_vectors = _cross_fit(
                _LEVEL, self.trees, replace(table, features=features), folds, rng
            )
            level.keep(forests)
            self.scores.append(
                _mean_recall(class_vectors.mean(axis=1).argmax(axis=1)[judges], table.labels[judges])
            )
            best = int(np.argmax(self.scores))
            if depth - best >= self.patience or self.scores[best] == 1:
                break
        for depth in range(best + 1, len(self.scores)):
            self.levels[depth] = Forests(self.task.classes)

    def scan(self, features: Tensor) -> list[Tensor]:
        """Each grain's `(batch, positions * 2 * classes)` vector."""
        return [
            scanner(features[:, windows].flatten(0, 1)).view(len(features), -1)
            for scanner, windows in zip(self.scanners, self.windows, strict=True)
            if scanner.grown
        ]

    def forward(self, inputs: Tensor) -> Tensor:
        features = vectors(inputs, self.task)
        grains = self.scan(features) or [features]
        class_vectors = features.new_zeros(len(features), 0, self.task.classes)
        for depth, level in enumerate(self.levels):
            if level.grown:
                class_vectors = level(
                    torch.cat([grains[_turn(depth, len(grains))], class_vectors.flatten(1)], dim=1)
                )
        return vote_logits(class_vectors)


def _windows(features: int, grain: float) -> np.ndarray:
    """`(positions, width)` feature indexes: stride 1 if that is few enough, else spread from end to end."""
    width = max(1, round(grain * features))
    count = min(features - width + 1, max(_POSITIONS, math.ceil(features / width)))
    return np.linspace(0, features - width, count).round().astype(np.int64)[:, None] + np.arange(width)


def _turn(depth: int, grains: int) -> int:
    """The first grain feeds the first level alone; after that the grains take turns, from the first."""
    return max(0, depth - 1) % grains


def _cross_fit(
    kinds: Sequence[Kind], trees: int, table: Table, folds: list[Fold], rng: np.random.Generator
) -> tuple[list[list], np.ndarray]:
    """One forest of each kind, and the `(rows, forests, classes)` out-of-fold class vectors."""
    forests: list[list] = [[] for _ in kinds]
    class_vectors = np.empty((len(table.labels), len(kinds), table.classes), dtype=np.float32)
    for number, fold in enumerate(folds):
        share = max(1, len(range(number, trees, len(folds))))
        for index, kind in enumerate(kinds):
            grown = grow(kind, share, table, fold.train, rng)
            class_vectors[fold.held, index] = votes(grown, table.features[fold.held])
            forests[index] += grown
    return forests, class_vectors


def _mean_recall(predicted: np.ndarray, labels: np.ndarray) -> float:
    return float(np.mean([np.mean(predicted[labels == label] == label) for label in np.unique(labels)]))
