"""Amplitude as grey level."""

import math
from dataclasses import dataclass

from torch import Tensor
from torch.nn import functional

from fd.inputs.picture import Picture, unit_range
from fd.signals.recording import Machine


@dataclass(frozen=True)
class Grayscale(Picture):
    """The window written row by row into the largest square that it fills, then resized."""

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        side = math.isqrt(windows.shape[1])
        square = unit_range(windows[:, : side * side]).view(-1, 1, side, side)
        # Neighbouring samples often have opposite signs, so blending them would wash the picture out.
        return functional.interpolate(square, self.size, mode="nearest-exact")
