"""Refines a stated shaft speed from the signal itself."""

from dataclasses import replace

import numpy as np

from fd.signals.envelope import Spectra, envelope_spectra, order_spectrum
from fd.signals.lines import HARMONICS, without_mains
from fd.signals.recording import Recording

SEARCH = 0.09  # either side of the stated speed
_REVOLUTIONS = 120  # in one stretch: sharp lines, yet little time for the speed to stray
_STRETCHES = 4  # at most, spread over the recording, so that an hour costs no more than a minute
_SHAFT = np.arange(1, 13)
_RATIOS = 1 + np.linspace(-SEARCH, SEARCH, 1441)
_SHAFT_EVIDENCE = 1.0
_FAULT_EVIDENCE = 2.5


def refine_speed(recording: Recording) -> Recording:
    """The recording with the speed at which the shaft's harmonics line up best, if any stand out.

    A shaft that leaves no trace is timed by a race's fault lines instead. They come second because, given
    this much room, they could also be fitted to a neighbouring bearing's.
    """
    assert recording.rpm is not None
    length = min(len(recording), round(_REVOLUTIONS * 60 / recording.rpm * recording.fs_hz))
    if length / recording.fs_hz * recording.rpm / 60 < 5:
        return recording
    starts = np.linspace(0, len(recording) - length, min(_STRETCHES, len(recording) // length), dtype=int)
    stretches = np.stack([recording.samples[start : start + length] for start in starts])
    races = [recording.orders.bpfi, recording.orders.bpfo] if recording.orders else []
    top = max([_SHAFT[-1], *(race * HARMONICS[-1] for race in races)]) * (1 + SEARCH) + 1
    plain = without_mains(order_spectrum(stretches, recording.machine, top), recording.rpm, multiple=1)
    envelope = without_mains(envelope_spectra(stretches, recording.machine, top, bands=2), recording.rpm)

    evidence = _comb(plain, _SHAFT) + _comb(envelope, _SHAFT)
    if evidence.max() < _SHAFT_EVIDENCE:
        evidence = np.max([0 * evidence, *(_comb(envelope, race * HARMONICS) for race in races)], axis=0)
        if evidence.max() < _FAULT_EVIDENCE:
            return recording
    return replace(recording, rpm=recording.rpm * float(_RATIOS[evidence.argmax()]))


def _comb(spectra: Spectra, orders: np.ndarray) -> np.ndarray:
    """The evidence for lines at `orders`, at each of `_RATIOS`. Many modest lines outweigh a tall one."""
    heights = np.sqrt(np.mean(spectra.heights**2, axis=(0, 1)))
    found = np.interp(_RATIOS[:, None] * orders, spectra.orders, heights)
    return np.log(np.maximum(found / 2.5, 1)) @ (np.arange(1, len(orders) + 1) ** -0.75)
