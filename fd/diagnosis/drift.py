"""Measures how far the shaft speed moves within a recording, without a tachometer.

Every line that the rotation causes moves by the same share as the speed, so on a logarithmic frequency axis a
change of speed shifts the whole pattern of lines.
"""

from itertools import combinations

import numpy as np
from scipy.fft import irfft, rfft
from scipy.ndimage import gaussian_filter1d

from fd.diagnosis.spectrum import spread
from fd.signals.envelope import Spectra, envelope_spectra, order_spectrum
from fd.signals.lines import without_mains
from fd.signals.recording import Recording

_REVOLUTIONS = 16  # in one stretch: few, so that its lines stay lines while the speed moves
_STRETCHES = 10
_STEP = 0.002  # of the logarithmic axis
_ORDERS = np.exp(np.arange(np.log(0.7), np.log(30), _STEP))
_SHIFTS = np.arange(-200, 201)  # a speed ratio of up to 1.5
_LEAST_MATCH = 0.6
_LEAST_GAIN = 0.25  # by which a shifted match must beat the unshifted one
_LEAST_MOVED = 0.15  # of the pairs of stretches


def speed_drift(recording: Recording) -> float:
    """The share by which the speed changes; 0 if it is steady or leaves no lines to follow."""
    assert recording.rpm is not None
    pieces = spread(recording, round(_REVOLUTIONS * 60 / recording.rpm * recording.fs_hz), _STRETCHES, 0.5)
    if len(pieces) < 3:
        return 0.0
    windows, machine = np.stack([piece.samples for piece in pieces]), recording.machine
    plain = without_mains(order_spectrum(windows, machine, _ORDERS[-1]), recording.rpm, multiple=1)
    envelope = without_mains(envelope_spectra(windows, machine, _ORDERS[-1]), recording.rpm)
    patterns = np.stack([_pattern(plain), _pattern(envelope)], axis=1)
    patterns /= np.maximum(np.linalg.norm(patterns, axis=(1, 2), keepdims=True), 3.0)
    transforms = rfft(patterns, 4096)
    changes = []
    for first, second in combinations(transforms, 2):
        match = irfft((first.conj() * second).sum(axis=0))[_SHIFTS]
        moved = match.max() > max(_LEAST_MATCH, match[_SHIFTS == 0].item() + _LEAST_GAIN)
        changes.append(abs(_SHIFTS[match.argmax()]) * _STEP * moved)
    # A few pairs may match by chance, whereas a change of speed separates many.
    if np.count_nonzero(changes) < _LEAST_MOVED * len(changes):
        return 0.0
    return float(np.expm1(sorted(changes)[-2]))


def _pattern(spectra: Spectra) -> np.ndarray:
    """`(stretches, points)`: the lines that stand out of the noise, on the logarithmic axis."""
    heights = np.sqrt(np.mean(spectra.heights**2, axis=1))
    lines = np.log(np.maximum(heights / 2.5, 1))
    pattern = np.stack([np.interp(_ORDERS, spectra.orders, row) for row in lines])
    # A line at a low order is wide on this axis and says little about the speed.
    pattern = gaussian_filter1d(pattern, 2) * np.sqrt(np.minimum(_ORDERS, 8) / 4)
    return pattern - gaussian_filter1d(pattern, 60)
