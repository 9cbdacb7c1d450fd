"""The CNN's one-dimensional counterpart: the same widths, with kernels of 32 samples."""

import math

from torch import nn

from fd.models.base import Task
from fd.models.cnn import WIDTHS, dense_head
from fd.models.sequence import RowConv, SequenceNetwork

_POOL = 4  # shrinks a sequence as 2 x 2 pooling shrinks an image


class Cnn1d(SequenceNetwork):
    def __init__(
        self, task: Task, lr: float = 1e-3, batch_size: int = 64, dropout: float = 0.25, kernel: int = 32
    ) -> None:
        super().__init__(task, "cnn1d", lr, batch_size)
        length, self.body = task.shape[-1], nn.Sequential()
        for level, (narrow, wide) in enumerate(zip((self.channels, *WIDTHS), WIDTHS, strict=False)):
            self.body.append(RowConv(narrow, wide, kernel))
            if level == 0:
                self.body.append(nn.BatchNorm2d(wide))
            self.body.extend([nn.MaxPool2d((1, _POOL), ceil_mode=True), nn.ReLU()])
            length = math.ceil((length + 1 - kernel % 2) / _POOL)
        self.head = dense_head(WIDTHS[-1] * length, task.classes, dropout)
