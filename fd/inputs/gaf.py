"""The Gramian angular summation and difference fields, as two channels."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from fd.errors import InputError, require_count
from fd.inputs.picture import Picture, unit_range
from fd.signals.recording import Machine

RESIZES = ("antialias", "bilinear", "paa")
_MOST_SHRINKING = 64  # on a GPU, where the anti-aliasing weights must fit in shared memory


@dataclass(frozen=True)
class Gaf(Picture):
    """With cos(phi) the window in [-1, 1]: `cos(phi_i + phi_j)` and `sin(phi_i - phi_j)`, mapped to [0, 1].

    Both fields are sums of two outer products of cos(phi) and sin(phi), so resizing those two vectors gives
    exactly the resized field, and the full matrix is never made. `resize` is one of
    - `antialias`: bilinear, with every sample contributing;
    - `bilinear`: from the four nearest entries, as in the paper;
    - `paa`: the window is averaged down to `size` samples before it is scaled, as in pyts.

    Averaging leaves a field a few hundredths of its range, so `stretch` scales each to fill [0, 1] again.
    All rows mix the same two vectors, so fewer `rows` than `size` lose little and pay for more columns.
    """

    resize: str = "antialias"
    stretch: bool = True
    rows: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.resize not in RESIZES:
            raise InputError(f"input.resize={self.resize} is not valid. Use one of {', '.join(RESIZES)}.")
        if self.rows is not None:
            require_count("input.rows", self.rows)

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        height = self.rows or self.size
        full = None if self.resize == "paa" else _cos_sin(windows)
        vectors = {length: self._resized(windows, full, length) for length in {height, self.size}}
        # One product gives both fields, with the halving and the offset that map them to [0, 1].
        cos, sin = vectors[height]
        one = torch.ones_like(cos)
        down = torch.cat([torch.stack([cos, -sin, one], dim=2), torch.stack([sin, -cos, one], dim=2)], dim=1)
        cos, sin = vectors[self.size]
        across = torch.stack([cos, sin, torch.ones_like(cos)], dim=1).mul_(0.5)
        fields = (down @ across).view(-1, 2, height * self.size)
        return (unit_range(fields) if self.stretch else fields.clamp_(0, 1)).unflatten(2, (height, self.size))

    def _resized(self, windows: Tensor, full: Tensor | None, length: int) -> Tensor:
        """`(2, batch, length)`, from the full-length cosines and sines, or without them from the windows."""
        if full is None:
            return _cos_sin(functional.adaptive_avg_pool1d(windows - windows[:, :1], length))
        antialias = self.resize == "antialias"
        if antialias and full.shape[-1] > _MOST_SHRINKING * length:
            full = full.cpu()
        resized = functional.interpolate(
            full[None], (len(windows), length), mode="bilinear", antialias=antialias
        )
        return resized[0].to(windows.device)


def _cos_sin(windows: Tensor) -> Tensor:
    z = unit_range(windows)
    return torch.stack([2 * z - 1, (1 - z).mul_(z).sqrt_().mul_(2)])
