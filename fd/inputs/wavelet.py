"""The scalogram of the complex Morlet wavelet."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fd.inputs.base import standardise
from fd.inputs.picture import Picture, grey_levels
from fd.signals.recording import Machine

# The wavelet's radians per standard deviation. The usual 6 would blur neighbouring resonances together.
OMEGA = 12.0
_HIGHEST, _OCTAVES = 0.4, 5  # cycles per sample, and the span below that
_REACH = 4.0  # standard deviations at which the wavelet is taken to have ended


@dataclass(frozen=True)
class Wavelet(Picture):
    """Power in decibels at `size` scales, evenly spaced in octaves, with frequency upward.

    A column is the mean over its stretch of time. The signal is taken as zero outside the window.
    """

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        padded, bands = _plan(windows.shape[1], self.size)
        spectra = torch.fft.rfft(standardise(windows), padded)
        rows = []
        for band in bands:
            bins, gains, pooling = (torch.from_numpy(array).to(windows.device) for array in band)
            envelopes = torch.fft.ifft(spectra[:, bins].mul_(gains), norm="forward")
            rows.append((envelopes.real.square().addcmul_(envelopes.imag, envelopes.imag)) @ pooling)
        return grey_levels(torch.cat(rows, dim=1)).unsqueeze(1)


def frequencies(size: int) -> np.ndarray:
    """Each row's centre in cycles per sample, from the top."""
    return _HIGHEST * 2.0 ** -np.linspace(0, _OCTAVES, size)


class _Band(NamedTuple):
    """Neighbouring scales whose envelopes are computed at the same number of points."""

    bins: np.ndarray  # (scales, points) of the window's spectrum
    gains: np.ndarray  # (scales, points)
    pooling: np.ndarray  # (points, columns)


@lru_cache(maxsize=8)
def _plan(samples: int, size: int) -> tuple[int, list[_Band]]:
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
        pooling = _pooling(points, padded / points, samples, size)
        bands.append(_Band(bins.clip(0, padded // 2), gains.astype(np.complex64), pooling))
    return padded, bands


def _pooling(points: int, step: float, samples: int, size: int) -> np.ndarray:
    """The share of each column's time that is nearest to each of `points` points, `step` samples apart."""
    edges = np.linspace(0, samples, size + 1) - 0.5
    times = step * np.arange(points)[:, None]
    overlap = (np.minimum(times + step / 2, edges[1:]) - np.maximum(times - step / 2, edges[:-1])).clip(0)
    return (overlap / overlap.sum(axis=0)).astype(np.float32)
