"""Envelope spectra: how strongly a signal's loudness pulses at each multiple of the shaft speed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage
from scipy.fft import ifft, irfft, next_fast_len, rfft

from fd.signals.recording import Machine
from fd.signals.resample import USABLE_BAND

# As shares of the usable bandwidth. Nobody knows beforehand which resonance a fault will ring, so the bands
# cover them all. The first is whitened bin by bin, which leaves nothing of any tone; the rest smoothly.
BANDS = (
    (0.03, 1.0),
    (0.03, 1.0),
    (0.75, 1.0),
    (0.5, 0.75),
    (0.375, 0.625),
    (0.25, 0.5),
    (0.125, 0.25),
    (0.03, 0.125),
)
SEPARATE_BANDS = (2, 3, 5, 6, 7)  # those that cover it all without overlap
MAINS_HZ = (50.0, 60.0)
OVERSAMPLE = 3  # points to a bin
_TONE = 3.0  # bins further than this above their surroundings are cut down: two tones would beat like impacts
_DYNAMIC_RANGE = (
    1e-4  # whitening lifts nothing fainter than this share of the signal, such as rounding errors
)
_FLOOR_ORDERS = 3.0  # the span of one median


@dataclass(frozen=True, eq=False)
class Spectra:
    """Amplitudes on an axis of shaft orders that starts at zero."""

    heights: np.ndarray  # (batch, bands, points), as multiples of the floor
    floor: np.ndarray  # (batch, bands, points), the running median; about 1 for steady noise
    revolutions: float  # in one window; lines closer than 1 / revolutions orders merge

    @property
    def orders(self) -> np.ndarray:
        return np.arange(self.heights.shape[-1]) / (OVERSAMPLE * self.revolutions)

    def index(self, orders: np.ndarray) -> np.ndarray:
        """The points nearest to `orders`. A sideband below zero folds back, as it does in the spectrum."""
        points = np.rint(np.abs(orders) * OVERSAMPLE * self.revolutions).astype(np.intp)
        return np.minimum(points, self.heights.shape[-1] - 1)

    def at(self, orders: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        """The heights, or other `values` of their shape, at `(batch or 1, bands or 1, ...)` orders."""
        values = self.heights if values is None else values
        rows = np.arange(0, values.size, values.shape[-1]).reshape(
            *values.shape[:2], *[1] * (orders.ndim - 2)
        )
        return values.take(rows + self.index(orders))

    def points(self, orders: float) -> int:
        """How many points, at least one, span this many orders."""
        return max(1, round(orders * OVERSAMPLE * self.revolutions))

    @staticmethod
    def mean(each: Sequence[Spectra]) -> Spectra:
        """Their lines' mean power, and the floor of the middle one, which a stray knock does not lift."""
        heights = np.sqrt(np.mean([spectra.heights**2 for spectra in each], axis=0))
        return replace(each[0], heights=heights, floor=np.median([spectra.floor for spectra in each], axis=0))


def usable_hz(machine: Machine) -> float:
    """The frequency up to which the signal is untouched by any filter; `BANDS` are shares of it."""
    return 0.95 * min(USABLE_BAND * machine.fs_hz, machine.bandwidth_hz or np.inf)


def envelopes(
    windows: np.ndarray, machine: Machine, top_order: float, bands: Sequence[tuple[float, float]] = BANDS
) -> tuple[np.ndarray, float]:
    """The `(batch, bands, points)` squared envelopes of `(batch, samples)` windows, up to `top_order`.

    They are padded with silence to a length that transforms quickly, whose revolutions come second.
    """
    assert machine.rpm is not None
    size = next_fast_len(windows.shape[-1], real=True)
    revolutions = size / machine.fs_hz * machine.rpm / 60
    top_bin = usable_hz(machine) / machine.fs_hz * size
    spectrum = _spectrum(windows, size)[:, : int(top_bin) + 1]
    magnitude = np.maximum(np.abs(spectrum), np.float32(_DYNAMIC_RANGE * size**0.5))
    level = smoothed(magnitude, 4 * revolutions)
    whitened = spectrum * (1 / np.maximum(level, magnitude / _TONE))

    count = next_fast_len(int(top_order * revolutions) + 2, real=True)
    lines = np.zeros((len(windows), len(bands), count + 1), np.complex64)
    for number, (low, high) in enumerate(bands):
        band = (whitened if number else spectrum * (1 / magnitude))[
            :, int(low * top_bin) : int(high * top_bin) + 1
        ]
        # The band is shifted down to zero, so its envelope needs few points.
        points = next_fast_len(max(band.shape[-1], count) + count + 1, real=True)
        analytic = ifft(band, points)
        power = analytic.real**2 + analytic.imag**2
        lines[:, number, 1:] = rfft(power)[:, 1 : count + 1] * np.float32(points / band.shape[-1] ** 0.5)
    return irfft(lines, 2 * count), revolutions


def envelope_spectra(windows: np.ndarray, machine: Machine, top_order: float) -> Spectra:
    """The spectra of the squared envelopes of `(batch, samples)` windows, in each of `BANDS`."""
    padded, revolutions = envelopes(windows, machine, top_order)
    # The Hann window covers only the signal.
    share = windows.shape[-1] / next_fast_len(windows.shape[-1], real=True)
    envelope = padded[..., : round(share * padded.shape[-1])]
    hann = np.hanning(envelope.shape[-1]).astype(np.float32)
    envelope -= (envelope @ (hann / hann.sum()))[..., None]
    return _over_floor(np.abs(rfft(envelope * (2 * hann), padded.shape[-1] * OVERSAMPLE)), revolutions, 0.3)


def order_spectrum(windows: np.ndarray, machine: Machine, top_order: float) -> Spectra:
    """The plain spectrum of `(batch, samples)` windows, as a single band."""
    assert machine.rpm is not None
    size = next_fast_len(windows.shape[-1], real=True)
    revolutions = size / machine.fs_hz * machine.rpm / 60
    points = int(top_order * revolutions * OVERSAMPLE) + 1
    amplitudes = np.abs(_spectrum(windows, size * OVERSAMPLE, taper=0.5)[:, None, :points])
    return _over_floor(amplitudes, revolutions, _DYNAMIC_RANGE * size**0.5)


def smoothed(magnitude: np.ndarray, bins: float) -> np.ndarray:
    """The running mean of magnitude spectra over about `bins`."""
    return ndimage.uniform_filter1d(magnitude, 2 * int(bins / 2) + 1, axis=-1)


def _spectrum(windows: np.ndarray, size: int, taper: float = 0.02) -> np.ndarray:
    """Of the standardised windows, faded in and out over the share `taper` so that tones do not leak."""
    centred = (windows - windows.mean(axis=-1, keepdims=True, dtype=np.float64)).astype(np.float32)
    centred /= np.maximum(np.abs(centred).max(axis=-1, keepdims=True), np.finfo(np.float32).tiny)
    centred /= np.maximum(centred.std(axis=-1, keepdims=True), np.finfo(np.float32).tiny)
    ramp = np.sin(np.linspace(0, np.pi / 2, max(1, int(taper * windows.shape[-1])), dtype=np.float32)) ** 2
    centred[:, : len(ramp)] *= ramp
    centred[:, -len(ramp) :] *= ramp[::-1]
    return rfft(centred, size)


def _over_floor(amplitudes: np.ndarray, revolutions: float, least: float) -> Spectra:
    """Divides by medians of consecutive spans, joined by straight lines and never below `least`."""
    coarse = amplitudes[..., ::OVERSAMPLE]
    span = min(max(1, int(_FLOOR_ORDERS * revolutions)), coarse.shape[-1])
    spans = coarse.shape[-1] // span
    medians = np.sort(coarse[..., : spans * span].reshape(*coarse.shape[:-1], spans, span))[..., span // 2]
    position = np.clip(np.arange(amplitudes.shape[-1]) / (OVERSAMPLE * span) - 0.5, 0, spans - 1)
    weights = np.maximum(1 - np.abs(position - np.arange(spans)[:, None]), 0).astype(np.float32)
    lift = np.maximum(np.float32(least) - medians, 0)  # so that an empty band reads as flat, like noise
    floor = (medians + lift) @ weights
    return Spectra((amplitudes + lift @ weights) / floor, floor, revolutions)
