"""The Gramian angular summation and difference fields, as two channels."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from fd.errors import InputError
from fd.inputs.picture import Picture, unit_range
from fd.signals.recording import Machine

RESIZES = ("antialias", "bilinear", "paa")


@dataclass(frozen=True)
class Gaf(Picture):
    """With cos(phi) the window in [-1, 1]: `cos(phi_i + phi_j)` and `sin(phi_i - phi_j)`, mapped to [0, 1].

    Both fields are sums of two outer products of cos(phi) and sin(phi), so resizing those two vectors gives
    exactly the resized field, and the full matrix is never made. `resize` is one of
    - `antialias`: bilinear, with every sample contributing;
    - `bilinear`: from the four nearest entries, as in the paper;
    - `paa`: the window is averaged down to `size` samples before it is scaled, as in pyts.

    Averaging leaves a field a few hundredths of its range, so `stretch` scales each to fill [0, 1] again.
    """

    resize: str = "antialias"
    stretch: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.resize not in RESIZES:
            raise InputError(f"input.resize={self.resize} is not valid. Use one of {', '.join(RESIZES)}.")

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        if self.resize == "paa":
            cos, sin = _cos_sin(functional.adaptive_avg_pool1d(windows - windows[:, :1], self.size))
        else:
            cos, sin = map(self._resized, _cos_sin(windows))
        # One product gives both fields, with the halving and the offset that map them to [0, 1].
        one = torch.ones_like(cos)
        rows = torch.cat([torch.stack([cos, -sin, one], dim=2), torch.stack([sin, -cos, one], dim=2)], dim=1)
        fields = rows @ torch.stack([cos, sin, one], dim=1).mul_(0.5)
        fields = fields.view(-1, 2, self.size**2)
        return (unit_range(fields) if self.stretch else fields.clamp_(0, 1)).unflatten(
            2, (self.size, self.size)
        )

    def _resized(self, vectors: Tensor) -> Tensor:
        antialias = self.resize == "antialias"
        rows = vectors[None, None]
        return functional.interpolate(rows, (len(vectors), self.size), mode="bilinear", antialias=antialias)[
            0, 0
        ]


def _cos_sin(windows: Tensor) -> tuple[Tensor, Tensor]:
    z = unit_range(windows)
    return 2 * z - 1, (1 - z).mul_(z).sqrt_().mul_(2)
