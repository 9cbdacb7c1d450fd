"""The GAF paper's network: one convolutional branch per Gramian field, joined by self-attention."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler, StepLR

from fd.errors import InputError, require_count
from fd.models.base import Examples, Task
from fd.models.network import Network, require_image
from fd.thinning import evenly

CONVERGED = 0.95  # accuracy on the training examples
_JUDGED = 2000
_HIDDEN = 128
_WIDEST = 256


class ParallelDcnn(Network):
    """Each channel of the image gets a branch of `depth` convolutions: a 7 x 7, then 3 x 3s.

    The first has `width` filters and steps `stride` (rows, columns); each later one has twice the filters.
    Training that does not converge starts again one convolution deeper, up to `max_depth`.
    """

    def __init__(
        self,
        task: Task,
        depth: int = 2,
        max_depth: int | None = None,
        width: int = 32,
        stride: Sequence[int] = (7, 1),
        pool: int = 4,
        lr: float = 3e-3,
        batch_size: int = 32,
    ) -> None:
        super().__init__(task, lr, batch_size)
        require_image(task, "parallel_dcnn")
        if not isinstance(stride, Sequence) or len(stride) != 2:
            raise InputError(f"model.stride={stride}: give the steps down and across, such as [2,2].")
        for key, value in (
            ("depth", depth),
            ("width", width),
            ("pool", pool),
            *(("stride", s) for s in stride),
        ):
            require_count(f"model.{key}", value)
        self.depth, self.max_depth = depth, depth if max_depth is None else max_depth
        require_count("model.max_depth", self.max_depth, least=depth)
        channels = task.shape[0]
        self.branches = nn.ModuleList(
            _branch(depth, width, (stride[0], stride[1]), pool) for _ in range(channels)
        )
        self.attention = nn.MultiheadAttention(_HIDDEN, num_heads=4, batch_first=True)
        self.head = nn.Linear(channels * _HIDDEN, task.classes)
        self.to(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Tensor:
        fields = (images - 0.5).split(1, dim=1)  # centred, so that the zero padding is a mid grey
        tokens = torch.stack(
            [branch(field) for branch, field in zip(self.branches, fields, strict=True)], dim=1
        )
        attended, _ = self.attention(tokens, tokens, tokens, need_weights=False)
        return self.head((tokens + attended).flatten(1))

    def optimizer(self) -> Optimizer:
        return torch.optim.RMSprop(self.parameters(), self.lr, alpha=0.9, foreach=True)

    def lr_scheduler(self, optimizer: Optimizer, steps: int) -> LRScheduler:
        """The paper's schedule, scaled to the budget: the rate falls to a fifth after each fifth of it."""
        return StepLR(optimizer, max(1, math.ceil(steps / 5)), gamma=0.2)

    @torch.no_grad()
    def revise(self, train: Examples) -> dict[str, Any]:
        if self.depth >= self.max_depth:
            return {}
        self.eval()
        called = torch.cat([self(part).argmax(dim=1) for part in evenly(train.inputs, _JUDGED).split(256)])
        accuracy = (called == evenly(train.labels, _JUDGED)).float().mean()
        return {} if accuracy >= CONVERGED else {"depth": self.depth + 1}


def _branch(depth: int, width: int, stride: tuple[int, int], pool: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    filters = 1
    for layer in range(depth):
        before, filters = filters, min(width << layer, max(width, _WIDEST))
        kernel, step = (3, (1, 1)) if layer else (7, stride)
        layers += [
            nn.Conv2d(before, filters, kernel, step, padding=kernel // 2, bias=False),
            nn.BatchNorm2d(filters),
            # Pooling before the ReLU gives the same result as after it, for less work.
            nn.MaxPool2d(pool, ceil_mode=True),
            nn.ReLU(),
        ]
    # A window starts at any phase of the shaft, so where a feature lies says nothing: it is averaged away.
    layers += [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    layers += [nn.Linear(filters, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, _HIDDEN), nn.ReLU()]
    return nn.Sequential(*layers)
