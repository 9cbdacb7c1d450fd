"""The deep CNN with wide first-layer kernels of Zhang, Peng, Li, Chen and Zhang (Sensors 17(2), 425)."""

from itertools import pairwise

from torch import nn

from fd.errors import require_count
from fd.models.base import Task
from fd.models.sequence import SequenceNetwork, normed_conv

_HIDDEN = 100


class Wdcnn(SequenceNetwork):
    """One wide, strided convolution, then four of three samples.

    The dense layer reads the means over `positions` stretches of the window, so any length fits.
    """

    def __init__(
        self,
        task: Task,
        lr: float = 3e-3,
        batch_size: int = 64,
        width: int = 16,
        kernel: int = 64,
        stride: int = 16,
        positions: int = 1,
        crop: int | None = None,
    ) -> None:
        super().__init__(task, "wdcnn", lr, batch_size, crop)
        for key, value in {
            "width": width,
            "kernel": kernel,
            "stride": stride,
            "positions": positions,
        }.items():
            require_count(f"model.{key}", value)
        convolutions = [normed_conv(self.channels, width, kernel, stride)]
        convolutions += [normed_conv(*pair, 3) for pair in pairwise(width * n for n in (1, 2, 4, 4, 4))]
        self.body = nn.Sequential()
        for convolution in convolutions:
            self.body.extend([convolution, nn.MaxPool2d((1, 2), ceil_mode=True), nn.ReLU()])
        self.body.extend([nn.AdaptiveAvgPool2d((1, positions)), nn.Flatten()])
        self.head = nn.Sequential(
            nn.Linear(4 * width * positions, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, task.classes)
        )
