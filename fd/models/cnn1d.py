"""Paper A's one-dimensional CNN: the CNN's widths, with kernels of 32 samples."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler, OneCycleLR

from fd.errors import InputError
from fd.models.base import Task
from fd.models.cnn import WIDTHS, dense_head
from fd.models.network import Network

_POOL = 4  # shrinks a sequence as 2 x 2 pooling shrinks an image


class _RowConv(nn.Conv1d):
    """On `(batch, channels, 1, length)`: as a channels-last image, a sequence trains twice as fast."""

    def forward(self, rows: Tensor) -> Tensor:
        weight = self.weight.unsqueeze(2).to(memory_format=torch.channels_last)
        return functional.conv2d(rows, weight, self.bias, padding=(0, self.kernel_size[0] // 2))


class Cnn1d(Network):
    def __init__(
        self, task: Task, lr: float = 1e-3, batch_size: int = 64, dropout: float = 0.25, kernel: int = 32
    ) -> None:
        super().__init__(task, lr, batch_size)
        if len(task.shape) == 3:
            raise InputError(
                "model=cnn1d needs a sequence, but this input is an image. Use input=raw or spectrum."
            )
        self.channels, length = math.prod(task.shape[:-1]), task.shape[-1]
        self.body = nn.Sequential()
        for level, (narrow, wide) in enumerate(zip((self.channels, *WIDTHS), WIDTHS, strict=False)):
            self.body.append(_RowConv(narrow, wide, kernel))
            if level == 0:
                self.body.append(nn.BatchNorm2d(wide))
            self.body.extend([nn.MaxPool2d((1, _POOL), ceil_mode=True), nn.ReLU()])
            length = math.ceil((length + 1 - kernel % 2) / _POOL)
        self.head = dense_head(WIDTHS[-1] * length, task.classes, dropout)

    def lr_scheduler(self, optimizer: Optimizer, steps: int) -> LRScheduler:
        """Warms up: with kernels this long, Adam's first steps at the full rate can switch off every ReLU."""
        return OneCycleLR(
            optimizer, optimizer.defaults["lr"], steps + 20, pct_start=0.2, cycle_momentum=False
        )

    def forward(self, inputs: Tensor) -> Tensor:
        return self.head(self.body(inputs.reshape(inputs.shape[0], self.channels, 1, -1)))
