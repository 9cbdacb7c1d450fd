"""What the networks that convolve along a sequence have in common."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler, OneCycleLR

from fd.errors import InputError, require_count
from fd.models.base import Task
from fd.models.network import Network


def sequence_shape(task: Task, model: str) -> tuple[int, int]:
    """The channels and the length. A vector is a sequence of one channel."""
    if len(task.shape) == 3:
        raise InputError(
            f"model={model} needs a sequence, but this input is an image. Use input=raw or spectrum."
        )
    return math.prod(task.shape[:-1]), task.shape[-1]


class RowConv(nn.Conv1d):
    """On `(batch, channels, 1, length)`: as a channels-last image, a sequence trains twice as fast."""

    def forward(self, rows: Tensor) -> Tensor:
        weight = self.weight.unsqueeze(2).to(memory_format=torch.channels_last)
        return functional.conv2d(rows, weight, self.bias, (1, *self.stride), (0, self.kernel_size[0] // 2))


def normed_conv(narrow: int, wide: int, kernel: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(RowConv(narrow, wide, kernel, stride, bias=False), nn.BatchNorm2d(wide))


class SequenceNetwork(Network):
    """`head(body(rows))`. With `crop`, each training step sees a random stretch of that many samples."""

    body: nn.Sequential
    head: nn.Module

    def __init__(self, task: Task, name: str, lr: float, batch_size: int, crop: int | None = None) -> None:
        super().__init__(task, lr, batch_size)
        self.channels, length = sequence_shape(task, name)
        if crop is not None:
            require_count("model.crop", crop, least=64)
        self.crop = min(crop or length, length)

    def lr_scheduler(self, optimizer: Optimizer, steps: int) -> LRScheduler:
        """Warms up: with long kernels, Adam's first steps at the full rate can switch off every ReLU."""
        return OneCycleLR(
            optimizer, optimizer.defaults["lr"], steps + 20, pct_start=0.2, cycle_momentum=False
        )

    def forward(self, inputs: Tensor) -> Tensor:
        if self.training and self.crop < inputs.shape[-1]:
            inputs = inputs.narrow(-1, int(torch.randint(inputs.shape[-1] - self.crop + 1, ())), self.crop)
        return self.head(self.body(inputs.reshape(inputs.shape[0], self.channels, 1, -1)))
