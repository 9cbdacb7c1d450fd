"""Brings recordings to one rate and one bandwidth."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.fft import irfft, next_fast_len, rfft

from fd.signals.recording import Recording

USABLE_BAND = 0.4  # of the sampling rate; above it a recorder's own filter shapes the spectrum
_TRANSITION = 0.08  # of the bandwidth, ending at it
_BLOCK = 1 << 20  # samples handled at once, so that hours of signal need little extra memory


def low_pass(samples: np.ndarray, fs_hz: float, bandwidth_hz: float) -> np.ndarray:
    """Zero-phase Kaiser filter that is 100 dB down from `bandwidth_hz`, with one response at every rate."""
    width_hz = _TRANSITION * bandwidth_hz
    half = int(np.ceil(3.2 * fs_hz / width_hz))
    taps = np.sinc((2 * bandwidth_hz - width_hz) / fs_hz * np.arange(-half, half + 1))
    taps *= np.kaiser(len(taps), 10.06)
    size = next_fast_len(min(len(samples), _BLOCK) + 2 * half, real=True)
    response = rfft(taps / taps.sum(), size)
    filtered = np.empty(len(samples), np.float32)
    for start in range(0, len(samples), _BLOCK):
        stop = min(start + _BLOCK, len(samples))
        block = _mirrored(samples, start - half, stop + half)
        filtered[start:stop] = irfft(rfft(block, size) * response, size)[2 * half : len(block)]
    return filtered


def spline(samples: np.ndarray, step: float, oversample: bool = False) -> np.ndarray:
    """Reads the signal's cubic spline every `step` samples."""
    if step == int(step):
        return np.ascontiguousarray(samples[:: int(step)])
    return read_at(samples, lambda at: at * step, int((len(samples) - 1) / step) + 1, oversample)


def read_at(
    samples: np.ndarray, place: Callable[[np.ndarray], np.ndarray], length: int, oversample: bool
) -> np.ndarray:
    """`length` values of the signal's cubic spline, at the rising positions that `place` gives their numbers.

    A spline dulls and mirrors content near the Nyquist frequency, which would mark converted recordings.
    `oversample` avoids both by laying it through a band-limited copy at four times the rate.
    """
    margin = 128  # longer than the memory of the filter and the spline together
    result = np.empty(length, np.float32)
    count = max(1, int(_BLOCK / 4 / max(len(samples) / length, 1)))
    for start in range(0, length, count):
        positions = place(np.arange(start, min(start + count, length)))
        first = int(positions[0]) - margin
        block, positions = _mirrored(samples, first, int(positions[-1]) + margin), positions - first
        if oversample:
            block, positions = _quadruple(block), 4 * positions
        result[start : start + count] = ndimage.map_coordinates(block, [positions], order=3)
    return result


def convert(recording: Recording, fs_hz: float, bandwidth_hz: float | None = None) -> Recording:
    """The recording at `fs_hz`, holding nothing above `bandwidth_hz`. Downsampling always filters first."""
    if recording.samples.ndim > 1:
        return recording.each(lambda own: convert(own, fs_hz, bandwidth_hz))
    if bandwidth_hz is None and fs_hz < recording.fs_hz:
        bandwidth_hz = USABLE_BAND * fs_hz
    if bandwidth_hz is not None and bandwidth_hz < (recording.bandwidth_hz or recording.fs_hz / 2):
        samples = low_pass(recording.samples, recording.fs_hz, bandwidth_hz)
        recording = replace(recording, samples=samples, bandwidth_hz=bandwidth_hz)
    if fs_hz == recording.fs_hz:
        return recording
    band_hz = recording.bandwidth_hz or recording.fs_hz / 2
    samples = spline(recording.samples, recording.fs_hz / fs_hz, oversample=band_hz > recording.fs_hz / 8)
    return replace(recording, samples=samples, fs_hz=fs_hz, bandwidth_hz=band_hz)


def _quadruple(samples: np.ndarray) -> np.ndarray:
    stuffed = np.zeros(4 * len(samples) - 3)
    stuffed[::4] = 4 * samples
    return low_pass(stuffed, 4.0, 0.5)


def _mirrored(samples: np.ndarray, start: int, stop: int) -> np.ndarray:
    """`samples[start:stop]` in double precision, reflected where that runs past either end."""
    inside = samples[max(start, 0) : stop].astype(np.float64)
    return np.pad(inside, (max(-start, 0), max(stop - len(samples), 0)), mode="reflect")
