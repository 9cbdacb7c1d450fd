"""A signal as an excitation and the structure that it rings, so that each can be changed without the other.

A change of speed moves the impacts, but neither the resonances nor the time for which they ring.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage
from scipy.fft import ifft, irfft, next_fast_len, rfft

from fd.signals.envelope import usable_hz
from fd.signals.recording import Machine

BANDS = 4  # in which impacts are sought, as a fault may ring only one
SEGMENT = 512  # samples to a spectrum
_SMOOTHING = 3.0  # bins. A finer filter would take a fault's harmonics for resonances, and smear its blows
_DYNAMIC_RANGE = 1e-7  # of power: whitening lifts nothing fainter
_BLOW = 32  # samples over which an impact's power is taken
_LEAST_HEIGHT = 2.5  # times its band's median power


def colour(pieces: Sequence[np.ndarray], machine: Machine) -> np.ndarray:
    """`(SEGMENT // 2 + 1,)`: the logarithm of the amplitude spectrum, which is 0 for unit white noise."""
    size = min(SEGMENT, *map(len, pieces))
    taper = np.hanning(size)
    frames = np.concatenate([sliding_window_view(own - own.mean(), size)[:: size // 4] for own in pieces])
    power = (abs(rfft(frames * taper, SEGMENT)) ** 2).mean(axis=0) / (taper @ taper)
    power = ndimage.gaussian_filter1d(power, _SMOOTHING, mode="mirror")
    top = int(usable_hz(machine) / machine.fs_hz * SEGMENT)
    if machine.bandwidth_hz:  # the low-pass is left in the excitation
        power[top:] = power[top]
    return np.log(np.maximum(power, _DYNAMIC_RANGE * power.max() + 1e-60)) / 2


def coloured(samples: np.ndarray, log_gains: np.ndarray) -> np.ndarray:
    """Through the minimum-phase filter with these gains, which rings after a blow as a structure does.

    The same gains with the other sign undo it.
    """
    length = samples.shape[-1]
    size = next_fast_len(length + 2 * SEGMENT, real=True)
    cepstrum = irfft(log_gains)[: SEGMENT // 2 + 1]
    cepstrum[1:-1] *= 2
    padded = np.pad(samples - samples.mean(), (SEGMENT, size - length - SEGMENT), mode="reflect")
    filtered = irfft(rfft(padded) * np.exp(rfft(cepstrum, size)), size)
    return filtered[SEGMENT : SEGMENT + length].astype(np.float32)


def band_signals(excitation: np.ndarray, machine: Machine) -> np.ndarray:
    """`(BANDS, samples)` analytic signals of equally wide bands, whose real parts sum to the excitation."""
    size = next_fast_len(len(excitation), real=True)
    spectrum = rfft(excitation, size)
    top = (machine.bandwidth_hz or machine.fs_hz / 2) / machine.fs_hz * size
    band = np.minimum(np.arange(len(spectrum)) * BANDS // top, BANDS - 1)
    return ifft(2 * spectrum * (band == np.arange(BANDS)[:, None]), size)[:, : len(excitation)]


def band_powers(excitation: np.ndarray, machine: Machine) -> np.ndarray:
    """`(BANDS, samples)`, smoothed over a blow."""
    return ndimage.gaussian_filter1d(abs(band_signals(excitation, machine)) ** 2, _BLOW / 4)


def impacts(heights: np.ndarray) -> np.ndarray:
    """Zero but at the peaks of `(BANDS, samples)` powers over their floor, and there their logarithm."""
    peaks = (heights > _LEAST_HEIGHT) & (heights == ndimage.maximum_filter1d(heights, _BLOW + 1))
    return np.log(heights, where=peaks, out=np.zeros_like(heights)).astype(np.float32)


def loop_length(train: np.ndarray) -> int:
    """Where an impact train can start over and keep its beat: the lag at which it is most like itself."""
    length = train.shape[1]
    beat = ndimage.gaussian_filter1d(train.sum(axis=0), _BLOW / 4)
    likeness = irfft(abs(rfft(beat - beat.mean(), 2 * length)) ** 2)
    lags = np.arange(length // 2, length * 3 // 4 + 1)
    return int(lags[np.argmax(likeness[lags] / (length - lags))])


def looped(rows: np.ndarray, loop: int, start: int, count: int) -> np.ndarray:
    """`count` columns from `start` on. At their end they jump back by `loop`."""
    places, first = np.arange(start, start + count), rows.shape[-1] - loop
    return rows[..., np.where(places < first, places, first + (places - first) % loop)]


def retimed(train: np.ndarray, factor: float, length: int) -> np.ndarray:
    """`(BANDS, length)`: the same impacts, following one another `factor` times as fast."""
    bands, places = np.nonzero(train[:, : int(length * factor)])
    moved = np.zeros((len(train), length), np.float32)
    np.maximum.at(moved, (bands, (places / factor).astype(np.intp)), train[bands, places])
    return moved
