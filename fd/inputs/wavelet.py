"""The scalogram of the complex Morlet wavelet."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fd.inputs.base import standardise
from fd.inputs.picture import Picture, grey_levels
from fd.signals.recording import Machine

# The wavelet's radians per standard deviation. The usual 6 would blur neighbouring resonances together.
OMEGA = 12.0
_HIGHEST, _OCTAVES = 0.4, 5  # cycles per sample, and the span below that
_REACH = 4.0  # standard deviations at which the wavelet is taken to have ended
_CACHED = 1 << 22  # samples times scales
_COLUMNS = 16  # pooled at once


@dataclass(frozen=True)
class Wavelet(Picture):
    """Power in decibels at `size` scales, evenly spaced in octaves, with frequency upward.

    A column is the mean over its stretch of time. The signal is taken as zero outside the window.
    """

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        padded, bands = _plan(windows.shape[1], self.size, windows.device)
        margin = max(band.gains.shape[-1] for band in bands)
        spectra = functional.pad(torch.fft.rfft(standardise(windows), padded), (margin, margin))
        # On a CPU, a few windows at a time stay in its cache.
        count = max(1, _CACHED // (padded * self.size)) if windows.is_cpu else len(windows)
        rows = [torch.cat([band.powers(own, margin) for band in bands]) for own in spectra.split(count)]
        return grey_levels(torch.cat([own.transpose(0, 1) for own in rows])).unsqueeze(1)


def frequencies(size: int) -> np.ndarray:
    """Each row's centre in cycles per sample, from the top."""
    return _HIGHEST * 2.0 ** -np.linspace(0, _OCTAVES, size)


class _Band(NamedTuple):
    """Neighbouring scales whose envelopes are computed at the same number of points."""

    firsts: list[int]  # where each scale's run of bins begins in the window's spectrum
    gains: Tensor  # (scales, 1, points)
    pooling: list[tuple[int, Tensor]]  # for a few columns each: their first value, and (values, columns)

    def powers(self, spectra: Tensor, margin: int) -> Tensor:
        """`(scales, batch, columns)`, from spectra with `margin` zeros before their first bin."""
        runs = torch.stack([spectra.narrow(1, margin + first, self.gains.shape[-1]) for first in self.firsts])
        envelopes = torch.fft.ifft(runs.mul_(self.gains), norm="forward")
        squares = torch.view_as_real(envelopes).square_().view(-1, 2 * runs.shape[-1])
        parts = [squares.narrow(1, first, len(shares)) @ shares for first, shares in self.pooling]
        return torch.cat(parts, dim=1).unflatten(0, runs.shape[:2])


@lru_cache(maxsize=8)
def _plan(samples: int, size: int, device: torch.device) -> tuple[int, list[_Band]]:
    """The FFT's length, and the bands.

    A scale passes only a narrow run of bins. Moving that run down to 0 Hz leaves its power as it is, and a
    short inverse FFT then gives the envelope at no more points than it needs.
    """
    centres = frequencies(size)
    deviations = centres / OMEGA
    padded = 512 * math.ceil((samples + _REACH / (2 * math.pi * deviations[-1])) / 512)
    needed = np.maximum(2 * _REACH * deviations * padded, 2 * size * padded / samples)
    lengths = 2 ** np.ceil(np.log2(needed)).astype(int)
    bands = []
    for points in np.unique(lengths)[::-1]:
        centre, deviation = centres[lengths == points, None], deviations[lengths == points, None]
        bins = np.round(centre * padded).astype(np.int64) + np.arange(points) - points // 2
        offsets = (bins / padded - centre) / deviation
        passed = (np.abs(offsets) <= _REACH) & (bins >= 0) & (bins <= padded // 2)
        # Unit energy at every scale, so that white noise is one grey from top to bottom.
        gains = passed * np.exp(-0.5 * offsets**2) / np.sqrt(deviation * math.sqrt(math.pi)) / padded
        # A column takes the real and imaginary parts of only a few points, so the zeros are left out.
        pooling, blocks = _pooling(points, padded / points, samples, size).repeat(2, axis=0), []
        for shares in np.array_split(pooling, math.ceil(size / _COLUMNS), axis=1):
            used = np.flatnonzero(shares.any(axis=1))
            blocks.append((int(used[0]), torch.tensor(shares[used[0] : used[-1] + 1], device=device)))
        gains = torch.tensor(gains[:, None], dtype=torch.complex64, device=device)
        bands.append(_Band(bins[:, 0].tolist(), gains, blocks))
    return padded, bands


def _pooling(points: int, step: float, samples: int, size: int) -> np.ndarray:
    """The share of each column's time that is nearest to each of `points` points, `step` samples apart."""
    edges = np.linspace(0, samples, size + 1) - 0.5
    times = step * np.arange(points)[:, None]
    overlap = (np.minimum(times + step / 2, edges[1:]) - np.maximum(times - step / 2, edges[:-1])).clip(0)
    return (overlap / overlap.sum(axis=0)).astype(np.float32)
