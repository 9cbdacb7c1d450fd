"""Finds a bearing's fault lines in envelope spectra."""

from dataclasses import dataclass

import numpy as np

from fd.signals.bearing import FAULTS, Orders
from fd.signals.envelope import MAINS_HZ, Spectra
from fd.signals.recording import Machine

HARMONICS = np.arange(1, 5)
SLIP = 0.015  # how far a fault's line may lie from where pure rolling puts it
_SHAFT_TOLERANCE = 0.002
_MAINS_TOLERANCE = 0.001


@dataclass(frozen=True, eq=False)
class Lines:
    """Where each of `FAULTS` fits each window best."""

    spectra: Spectra  # without the lines of shaft, blades and mains
    orders: np.ndarray  # (batch, faults), of the first harmonic

    def heights(self, multiples: np.ndarray = HARMONICS, offsets: np.ndarray | float = 0.0) -> np.ndarray:
        """`(batch, bands, faults, multiples)`, at `(faults,)` offsets in orders from those multiples."""
        at = self.orders[..., None] * multiples + np.reshape(offsets, (-1, 1))
        index = self.spectra.index(at).reshape(len(at), 1, -1)
        heights = np.take_along_axis(self.spectra.heights, index, axis=-1)
        return heights.reshape(*heights.shape[:2], len(FAULTS), -1)


def top_order(orders: Orders) -> float:
    """How far a spectrum must reach to hold every fault's harmonics and their sidebands."""
    return float(max(map(orders.impact, FAULTS)) * HARMONICS[-1] * (1 + SLIP) + 2.5)


def needed_hz(machine: Machine) -> float:
    """The least bandwidth whose envelope can hold two harmonics of every fault."""
    assert machine.rpm is not None and machine.orders is not None
    return 2 * machine.orders.bpfi * machine.rpm / 60


def without_mains(spectra: Spectra, rpm: float, multiple: int = 2) -> Spectra:
    """Magnetic forces pulse at twice the mains frequency; hum in the signal itself is at `multiple=1`."""
    for mains_hz in MAINS_HZ:
        spectra = spectra.without(multiple * mains_hz * 60 / rpm, _MAINS_TOLERANCE)
    return spectra


def find_lines(spectra: Spectra, orders: Orders, rpm: float) -> Lines:
    """Gives each fault the one slip at which its harmonics stand highest in all bands together.

    Slip is what tells a bearing from the rest of the machine: blades, gear teeth and rubs keep exact step
    with the shaft, so whole orders are taken out first, and the mains with them.
    """
    spectra = without_mains(spectra.without(1.0, _SHAFT_TOLERANCE), rpm)
    nominal = np.array([orders.impact(fault) for fault in FAULTS])
    candidates = nominal[:, None] * (1 + np.linspace(-SLIP, SLIP, 31))
    heights = spectra.heights[..., spectra.index(candidates[..., None] * HARMONICS)]
    best = (np.log1p(heights**2 / 4).sum(axis=1) @ HARMONICS**-0.5).argmax(axis=-1)
    return Lines(spectra, candidates[np.arange(len(FAULTS)), best])
