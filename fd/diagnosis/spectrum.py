"""Averaged spectra of recordings of any length, their floor, and the lines that stand on it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import ndimage
from scipy.fft import rfft

from fd.signals.recording import Recording
from fd.signals.resample import USABLE_BAND
from fd.signals.windows import spread

_MOST_FRAMES = 64
_FLOOR_BINS = 61
_EDGE_OCTAVES = 0.25
LOBE = 3  # bins on each side of a line that hold its power
_blackman = lru_cache(maxsize=4)(np.blackman)


@dataclass(frozen=True, eq=False)
class Spectrum:
    hz: np.ndarray  # (bins,), from 0
    power: np.ndarray  # (bins,), summing to the signal's variance in that band
    frames: int

    @cached_property
    def floor(self) -> np.ndarray:
        """The running median, which ignores lines."""
        return np.maximum(ndimage.median_filter(self.power, _FLOOR_BINS, mode="mirror"), 1e-300)

    def below(self, top_hz: float) -> Spectrum:
        return Spectrum(self.hz[self.hz <= top_hz], self.power[self.hz <= top_hz], self.frames)

    def between(self, low_hz: float, high_hz: float) -> float:
        """The power in a band. Its edges are soft, so that a tone which strays over one changes little."""
        edges = np.log2([max(low_hz, 1e-12), high_hz])
        span = slice(*self._octaves.searchsorted(edges + np.array([-0.5, 0.5]) * _EDGE_OCTAVES))
        above = (0.5 + (self._octaves[span] - edges[:, None]) / _EDGE_OCTAVES).clip(0, 1)
        return float(self.power[span] @ (above[0] - above[1]))

    @cached_property
    def _octaves(self) -> np.ndarray:
        return np.log2(np.maximum(self.hz, 1e-9))

    def lines(self, above_db: float) -> np.ndarray:
        """The bins of the peaks that stand this far over the floor, strongest first."""
        tops = self.power == ndimage.maximum_filter1d(self.power, 2 * LOBE + 1)
        bins = np.flatnonzero(tops & (self.power > self.floor * 10 ** (above_db / 10)))
        bins = bins[bins >= LOBE]
        return bins[np.argsort(-self.power[bins])]

    def line(self, index: int) -> tuple[float, float]:
        """The frequency and the power of the line at this bin."""
        lobe = slice(index - LOBE, index + LOBE + 1)
        power = self.power[lobe].sum()
        return float(self.hz[lobe] @ self.power[lobe] / power), float(power)


def noise_ceiling_db(independent: float) -> float:
    """How far noise may rise over its median, in a power spectrum averaged over so many separate frames."""
    # The mean is gamma-distributed; this bounds its tail at about one bin in ten million.
    return float(10 * np.log10((1 + 6 / np.sqrt(independent) + 12 / independent) / np.log(2)))


def average_spectrum(recording: Recording, length: int, top_hz: float | None = None) -> Spectrum:
    """Welch's estimate from a bounded number of frames of `length` samples, by default in the usable band."""
    frames = spread(recording, length, _MOST_FRAMES, overlap=0.5)
    length = len(frames[0])
    taper = _blackman(length) if length > 8 else np.ones(length)
    power = np.zeros(length // 2 + 1)
    for frame in frames:
        samples = frame.samples.astype(np.float64)
        power += np.abs(rfft((samples - np.average(samples, weights=taper)) * taper)) ** 2
    power *= 2 / (len(frames) * length * (taper @ taper))
    hz = np.arange(len(power)) * recording.fs_hz / length
    return Spectrum(hz, power, len(frames)).below(
        top_hz or recording.bandwidth_hz or USABLE_BAND * recording.fs_hz
    )
