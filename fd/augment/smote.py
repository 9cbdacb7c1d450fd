"""SMOTE: points on the lines between neighbouring inputs of a class."""

from collections.abc import Mapping

import numpy as np
import torch
from imblearn.over_sampling import SMOTE
from torch import Tensor

from fd.augment.base import Remedy
from fd.errors import InputError


class Smote(Remedy):
    def __init__(self, shape: tuple[int, ...], classes: int, neighbours: int = 5) -> None:
        super().__init__(shape, classes)
        self.neighbours = neighbours

    def sample(self, counts: Mapping[int, int], seed: int) -> dict[int, Tensor]:
        vectors, labels = self.inputs.flatten(1).numpy(), self.labels.numpy()
        made = {}
        for label, count in counts.items():
            have = int((labels == label).sum())
            if have < 2:
                raise InputError(
                    "Interpolating needs two windows of every fault class. Use augment=oversample."
                )
            rows = self.resample(vectors, labels, {label: have + count}, min(self.neighbours, have - 1), seed)
            made[label] = torch.from_numpy(rows[len(labels) :].copy()).reshape(-1, *self.shape)
        return made

    def resample(
        self, vectors: np.ndarray, labels: np.ndarray, target: dict[int, int], neighbours: int, seed: int
    ) -> np.ndarray:
        """The vectors, followed by the new ones."""
        sampler = SMOTE(sampling_strategy=target, k_neighbors=neighbours, random_state=seed)
        return sampler.fit_resample(vectors, labels)[0]
