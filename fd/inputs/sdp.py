"""The symmetrised dot pattern: a window as a snowflake of dots."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from fd.errors import InputError, require_count
from fd.inputs.picture import Picture, unit_range
from fd.signals.recording import Machine

_DOT_PIXELS = 0.6  # a dot's standard deviation
# Densities that are barely visible and white, as multiples of all dots spread evenly over the picture.
_FAINT, _WHITE = 1 / 24, 64.0


@dataclass(frozen=True)
class Sdp(Picture):
    """With z the window in [0, 1], dots at radius z[i] and angles `60 k ± g z[i + L]` degrees.

    A pixel shows the logarithm of the dots' density, which keeps what a plot loses where dots overlap.
    """

    L: int = 3  # samples
    g: float = 30.0  # degrees

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("input.L", self.L, least=0)
        if not isinstance(self.g, int | float) or not 0 < self.g <= 180:
            raise InputError(f"input.g={self.g} is not valid. Give an angle above 0 and up to 180 degrees.")

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        return self.density(windows).div_(_FAINT).log1p_().div_(math.log1p(_WHITE / _FAINT)).clamp_(0, 1)

    def density(self, windows: Tensor) -> Tensor:
        """`(batch, 1, size, size)` dots per pixel, scaled to a mean of 1 but for what spills over the rim."""
        dots = windows.shape[1] - self.L
        if dots < 1:
            raise InputError(
                f"input.L={self.L} is not below the window's {windows.shape[1]} samples. Lower it."
            )
        z = unit_range(windows)
        # The pattern is its own mirror image in both axes, so three of the twelve arms, folded into one
        # quadrant, describe it. They are counted there on a grid of half pixels.
        cells = self.size
        radius = z[:, :dots] * (cells - 1e-3)
        angle = z[:, self.L :] * math.radians(self.g)
        x, y = angle.cos().mul_(radius), angle.sin_().mul_(radius)
        counts = windows.new_zeros(len(windows), cells * cells)
        one = windows.new_ones(()).expand_as(x)
        for turn in (0, math.pi / 3, 2 * math.pi / 3):
            column = (x * math.cos(turn)).sub_(y, alpha=math.sin(turn)).abs_().floor_()
            row = (x * math.sin(turn)).add_(y, alpha=math.cos(turn)).abs_().floor_()
            counts.scatter_add_(1, column.add_(row, alpha=cells).long(), one)
        spread = self._spread(windows.device)
        image = spread @ (counts.view(-1, cells, cells) @ spread.T)
        return image.mul_(self.size**2 / (12 * dots)).unsqueeze(1)

    def _spread(self, device: torch.device) -> Tensor:
        """`(pixels, cells)`: along one axis, what a dot in a cell and its mirror image add to each pixel."""
        centres = torch.arange(self.size, device=device) + 0.5
        pixels, cells = centres[:, None] - self.size / 2, centres / 2
        distances = torch.stack([pixels - cells, pixels + cells]) / _DOT_PIXELS
        # The tails are cut because arithmetic on denormal numbers is slow.
        bells = torch.exp(-0.5 * distances.clamp(-5, 5) ** 2) * (distances.abs() < 5)
        return bells.sum(dim=0) / (_DOT_PIXELS * math.sqrt(2 * math.pi))
