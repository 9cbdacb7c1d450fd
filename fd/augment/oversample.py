"""Repeats real inputs."""

from collections.abc import Mapping

import numpy as np
from torch import Tensor

from fd.augment.base import Remedy


class Oversample(Remedy):
    def sample(self, counts: Mapping[int, int], seed: int) -> dict[int, Tensor]:
        rng = np.random.default_rng(seed)
        return {
            label: self.inputs[np.resize(rng.permutation(np.flatnonzero(self.labels == label)), count)]
            for label, count in counts.items()
        }
