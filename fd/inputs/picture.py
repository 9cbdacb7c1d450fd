"""What the inputs that draw a square picture have in common."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from fd.errors import require_count
from fd.inputs.base import Input

# Black and white, against white noise of the window's own variance. A fixed range, rather than each
# picture's own, keeps a grey level meaning the same in every picture.
FLOOR_DB, CEILING_DB = -40.0, 20.0


@dataclass(frozen=True)
class Picture(Input):
    size: int = 64  # pixels a side

    picture: ClassVar[bool] = True

    def __post_init__(self) -> None:
        require_count("input.size", self.size, least=2)


def unit_range(windows: Tensor) -> Tensor:
    """Each window scaled to [0, 1] along its last axis; a flat one becomes zeros."""
    low, high = windows.amin(dim=-1, keepdim=True), windows.amax(dim=-1, keepdim=True)
    return (windows - low).div_((high - low).clamp_min(torch.finfo(windows.dtype).tiny))


def grey_levels(power: Tensor) -> Tensor:
    """Power, where 1 is that of white noise of unit variance, as decibels mapped to [0, 1]."""
    decibels = 10 * power.clamp_min(1e-12).log10()
    return ((decibels - FLOOR_DB) / (CEILING_DB - FLOOR_DB)).clamp_(0, 1)
