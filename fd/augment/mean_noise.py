"""The control for generators: it has learnt nothing but each class's mean and each value's deviation."""

from collections.abc import Mapping

import torch
from torch import Tensor

from fd.augment.base import Remedy


def mean_plus_noise(inputs: Tensor, count: int, rng: torch.Generator) -> Tensor:
    deviation, mean = torch.std_mean(inputs, dim=0, correction=0)
    noisy = mean + deviation * torch.randn((count, *mean.shape), generator=rng)
    return noisy.clamp(0, 1) if inputs.ndim == 4 else noisy


class MeanNoise(Remedy):
    def sample(self, counts: Mapping[int, int], seed: int) -> dict[int, Tensor]:
        rng = torch.Generator().manual_seed(seed)
        return {
            label: mean_plus_noise(self.inputs[self.labels == label], count, rng)
            for label, count in counts.items()
        }
