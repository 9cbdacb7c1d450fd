"""MiniRocket (Dempster, Schmidt and Webb, KDD 2021): aeon's transform, then a ridge classifier."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from fd.errors import InputError, missing_extra, require_count, require_number
from fd.models.base import Estimator, Examples, Task
from fd.models.growing import capped
from fd.models.sequence import sequence_shape
from fd.models.vectors import scaling
from fd.thinning import evenly

_KERNEL = 9  # samples
_PARAMETERS = ("channel_counts", "channel_indices", "dilations", "feature_counts", "biases")  # aeon's order
_MOST_FEATURES = 1 << 28  # over all the training rows: 1 GB
_SHARPNESS = 4.0  # turns the ridge's outputs, which aim at -1 and 1, into logits


class Minirocket(Estimator):
    """`alpha` is the ridge's penalty for each training row, so that it holds for any number of rows."""

    weights: Tensor  # (features, classes)
    bias: Tensor  # (classes,)

    def __init__(self, task: Task, kernels: int = 10_000, dilations: int = 32, alpha: float = 0.1) -> None:
        super().__init__(task)
        self.shape = sequence_shape(task, "minirocket")
        if self.shape[1] < _KERNEL:
            raise InputError(f"model=minirocket needs {_KERNEL} values or more in a row. Use input=raw.")
        require_count("model.kernels", kernels, least=84)
        require_count("model.dilations", dilations)
        require_number("model.alpha", alpha, least=1e-6)
        threads = torch.get_num_threads()
        try:
            from aeon.transformations.collection.convolution_based import MiniRocket
        except ImportError as error:
            raise missing_extra("model=minirocket", "minirocket", error) from error
        torch.set_num_threads(
            threads
        )  # the import starts numba, which sets their shared OpenMP to every core
        self.rocket: Any = MiniRocket(kernels, dilations)
        self.alpha = alpha
        for name in (*_PARAMETERS, "weights", "bias"):
            self.register_buffer(name, torch.zeros(0))

    def fit(self, train: Examples, class_weights: Tensor | None, seed: int) -> None:
        from sklearn.linear_model import Ridge

        rows = capped(
            train.labels.numpy(), _MOST_FEATURES // self.rocket.n_kernels, np.random.RandomState(seed)
        )
        self.rocket.set_params(random_state=seed)
        self.rocket._fit(self._series(train.inputs[evenly(rows, 1000)]))
        for name, values in zip(_PARAMETERS, self.rocket.parameters, strict=True):
            setattr(self, name, torch.from_numpy(values))
        features = torch.cat([self.features(train.inputs[own]) for own in torch.from_numpy(rows).split(1024)])
        mean, deviation = scaling(features)
        labels = train.labels[rows]
        ridge = Ridge(self.alpha * len(rows), copy_X=False).fit(
            features.sub_(mean).div_(deviation).numpy(),
            (2 * torch.eye(self.task.classes)[labels] - 1).numpy(),
            None if class_weights is None else class_weights[labels].numpy(),
        )
        self.weights = torch.from_numpy(ridge.coef_.T) / deviation[:, None]
        self.bias = torch.from_numpy(ridge.intercept_) - mean @ self.weights

    def features(self, inputs: Tensor) -> Tensor:
        """`(batch, features)`. aeon's public methods would refuse a flat window, and need a fitted object."""
        self.rocket.parameters = tuple(self.get_buffer(name).numpy(force=True) for name in _PARAMETERS)
        self.rocket._n_jobs = torch.get_num_threads()
        return torch.from_numpy(self.rocket._transform(self._series(inputs)))

    def forward(self, inputs: Tensor) -> Tensor:
        return _SHARPNESS * (self.features(inputs) @ self.weights + self.bias)

    def _series(self, inputs: Tensor) -> np.ndarray:
        return inputs.reshape(-1, *self.shape).contiguous().numpy(force=True)
