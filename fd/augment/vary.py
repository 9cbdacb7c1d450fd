"""Jitter that follows the machine's physics, and covers heavy noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from fd.augment.jitter import Jitter

_RESONANCE_WIDTH = 0.02  # of the spectrum: what is smoother than this is structure, not a line
_COLOUR_POINTS, _SWELL_POINTS = 8, 6


@dataclass(frozen=True)
class Vary(Jitter):
    """Speed moves the lines but not the resonances; load recolours the spectrum; a fault swells and fades."""

    windows: int = 2000
    snr_db: Sequence[float] = (-8.0, 8.0)
    noisy_share: float = 0.6
    colour_db: float = 4.0  # a standard deviation

    def reshape_spectra(self, spectra: np.ndarray, factor: float, rng: np.random.Generator) -> np.ndarray:
        count, bins = spectra.shape
        power = (abs(spectra).astype(np.float64) ** 2).mean(axis=0)
        smooth = gaussian_filter1d(power, _RESONANCE_WIDTH * bins)
        moved = np.log(smooth + 1e-9 * smooth.max() + 1e-300) / 2
        unmoved = np.interp(np.arange(bins) * factor, np.arange(bins), moved)
        colour = _wander(rng.normal(0, self.colour_db, (count, _COLOUR_POINTS)), bins)
        return spectra * (np.exp((unmoved - moved).clip(-1, 1)) * colour).astype(np.float32)

    def gains(self, count: int, length: int, rng: np.random.Generator) -> np.ndarray:
        return _wander(rng.normal(0, self.gain_db, (count, _SWELL_POINTS)), length)


def _wander(decibels: np.ndarray, length: int) -> np.ndarray:
    """`(rows, length)` gains that run straight, in decibels, between each row's evenly spaced points."""
    places = np.linspace(0, decibels.shape[1] - 1, length)
    weights = (1 - abs(places - np.arange(decibels.shape[1])[:, None])).clip(0)
    return np.exp((decibels @ weights * (np.log(10) / 20)).astype(np.float32))
