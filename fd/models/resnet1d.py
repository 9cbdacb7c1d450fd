"""The residual network of He, Zhang, Ren and Sun, along a sequence."""

from torch import Tensor, nn

from fd.errors import require_count
from fd.models.base import Task
from fd.models.sequence import SequenceNetwork, normed_conv


class _Block(nn.Module):
    def __init__(self, narrow: int, wide: int, kernel: int) -> None:
        super().__init__()
        stride = 1 if narrow == wide else 2
        self.path = nn.Sequential(
            normed_conv(narrow, wide, kernel, stride), nn.ReLU(), normed_conv(wide, wide, kernel)
        )
        self.shortcut = nn.Identity() if narrow == wide else normed_conv(narrow, wide, 1, stride)

    def forward(self, rows: Tensor) -> Tensor:
        return (self.path(rows) + self.shortcut(rows)).relu()


class Resnet1d(SequenceNetwork):
    """A stem, then four stages of `blocks` blocks, each stage twice as wide and half as long as the last.

    ResNet-18 is `width=64 blocks=2 stem=7 stride=2 reach=1`. A block's kernel has `2 reach + 1` samples.
    """

    def __init__(
        self,
        task: Task,
        lr: float = 1e-2,
        batch_size: int = 32,
        width: int = 16,
        blocks: int = 1,
        stem: int = 64,
        stride: int = 8,
        reach: int = 1,
        crop: int | None = None,
    ) -> None:
        super().__init__(task, "resnet1d", lr, batch_size, crop)
        sizes = {"width": width, "blocks": blocks, "stem": stem, "stride": stride, "reach": reach}
        for key, value in sizes.items():
            require_count(f"model.{key}", value)
        self.body = normed_conv(self.channels, width, stem, stride)
        self.body.extend([nn.MaxPool2d((1, 3), (1, 2), (0, 1)), nn.ReLU()])
        widths = [width << stage for stage in range(4) for _ in range(blocks)]
        self.body.extend(_Block(*pair, 2 * reach + 1) for pair in zip([width, *widths], widths, strict=False))
        self.body.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten()])
        self.head = nn.Linear(widths[-1], task.classes)
