"""The SDP paper's convolutional network."""

import math

import torch
from torch import Tensor, nn

from fd.models.base import Task
from fd.models.network import Network, require_image

WIDTHS = (16, 32, 32, 64, 128)


def dense_head(features: int, classes: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.Flatten(),
        *(nn.Linear(features, 1024), nn.ReLU(), nn.Dropout(dropout)),
        *(nn.Linear(1024, 256), nn.ReLU(), nn.Dropout(dropout)),
        nn.Linear(256, classes),
    )


class Cnn(Network):
    def __init__(self, task: Task, lr: float = 1e-3, batch_size: int = 64, dropout: float = 0.25) -> None:
        super().__init__(task, lr, batch_size)
        require_image(task, "cnn and cbam_cnn")
        self.body = nn.Sequential()
        for level, (narrow, wide) in enumerate(zip((task.shape[0], *WIDTHS), WIDTHS, strict=False)):
            self.body.append(nn.Conv2d(narrow, wide, 3, padding=1))
            if level == 0:
                self.body.append(nn.BatchNorm2d(wide))
            # Pooling and ReLU commute, and in this order the ReLU has a quarter of the work.
            self.body.extend([nn.MaxPool2d(2, ceil_mode=True), nn.ReLU(), self.attention(wide)])
        positions = math.prod(math.ceil(size / 2 ** len(WIDTHS)) for size in task.shape[1:])
        self.head = dense_head(WIDTHS[-1] * positions, task.classes, dropout)
        self.to(memory_format=torch.channels_last)

    def attention(self, channels: int) -> nn.Module:
        """What follows each convolution block."""
        return nn.Identity()

    def forward(self, inputs: Tensor) -> Tensor:
        return self.head(self.body(inputs.contiguous(memory_format=torch.channels_last)))
