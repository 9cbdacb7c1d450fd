"""The cascade of the `deep-forest` package, for comparison. Its licence allows non-commercial use only."""

from typing import Any

import torch
from torch import Tensor

from fd.errors import InputError, require_count
from fd.models.base import Estimator, Examples, Task
from fd.models.forest import vote_logits
from fd.models.vectors import vectors


class Df21(Estimator):
    """It has no scanning, and its out-of-bag class vectors know nothing of overlapping windows."""

    saveable = False  # the package saves only with pickle

    def __init__(self, task: Task, trees: int = 100, max_levels: int = 10) -> None:
        super().__init__(task)
        require_count("model.trees", trees)
        require_count("model.max_levels", max_levels)
        try:
            from deepforest import CascadeForestClassifier
        except ImportError as error:
            raise InputError(
                f"model=df21 cannot import the deep-forest package ({error}). Run `pip install '.[df21]'` in "
                "an environment of its own, as it needs an older scikit-learn, or use model=deep_forest."
            ) from error
        self.cascade: Any = CascadeForestClassifier(n_trees=trees, max_layers=max_levels, verbose=0)

    def fit(self, train: Examples, class_weights: Tensor | None, seed: int) -> None:
        self.present, labels = train.labels.unique(return_inverse=True)
        self.cascade.random_state, self.cascade.n_jobs = seed, torch.get_num_threads()
        weights = None if class_weights is None else class_weights[train.labels].double().numpy()
        self.cascade.fit(vectors(train.inputs, self.task).numpy(), labels.numpy(), weights)

    def forward(self, inputs: Tensor) -> Tensor:
        shares = torch.zeros(len(inputs), self.task.classes)
        predicted = self.cascade.predict_proba(vectors(inputs, self.task).numpy(force=True))
        shares[:, self.present] = torch.from_numpy(predicted).float()
        return vote_logits(shares.unsqueeze(1)).to(inputs.device)
