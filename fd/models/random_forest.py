"""A random forest, or extremely randomised trees."""

import numpy as np
from torch import Tensor

from fd.errors import require_count
from fd.models.base import Estimator, Examples, Task
from fd.models.forest import Forests, vote_logits
from fd.models.growing import Kind, Table, grow
from fd.models.vectors import vectors


class RandomForest(Estimator):
    def __init__(self, task: Task, trees: int = 300, extra_trees: bool = False) -> None:
        super().__init__(task)
        require_count("model.trees", trees)
        self.trees = trees
        self.kind: Kind = "extra" if extra_trees else "random"
        self.forest = Forests(task.classes)

    def fit(self, train: Examples, class_weights: Tensor | None, seed: int) -> None:
        table = Table.of(train, self.task, class_weights)
        self.forest.keep(
            [grow(self.kind, self.trees, table, np.arange(len(train)), np.random.default_rng(seed))]
        )

    def forward(self, inputs: Tensor) -> Tensor:
        return vote_logits(self.forest(vectors(inputs, self.task)))
