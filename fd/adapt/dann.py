"""Domain-adversarial training (Ganin et al., 2016): features from which a critic cannot tell the side."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from fd.adapt.base import Alignment
from fd.errors import require_count


class Dann(Alignment):
    def __init__(self, features: int, weight: float = 0.1, width: int = 128) -> None:
        super().__init__(features, weight)
        require_count("adapt.width", width)
        self.critic = nn.Sequential(nn.Linear(features, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, source: Tensor, target: Tensor, progress: float) -> Tensor:
        both = torch.cat([source, target])
        # The same values, whose gradient is reversed: gently at first, while the critic knows nothing.
        reversed_ = both.detach() - self.weight * math.tanh(5 * progress) * (both - both.detach())
        is_target = torch.arange(len(both), device=both.device) >= len(source)
        return functional.binary_cross_entropy_with_logits(self.critic(reversed_)[:, 0], is_target.float())
