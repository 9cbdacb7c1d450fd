"""Envelope spectra read at the bearing's own fault frequencies, so that they mean the same on any machine."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from fd.errors import InputError
from fd.inputs.base import Input
from fd.signals.bearing import FAULTS, Orders
from fd.signals.envelope import BANDS, Spectra, envelope_spectra, usable_hz
from fd.signals.lines import HARMONICS, Lines, find_lines, needed_hz, top_order
from fd.signals.recording import Machine, Recording
from fd.signals.speed import refine_speed

FAULT_COLUMNS = 24
COLUMNS = 32
SHAPE = (1, len(BANDS) * len(FAULTS), COLUMNS)
LEAST_REVOLUTIONS = 20
SPEED_MARGIN = 1.1  # a window grows by up to this if the speed is refined downward
_SMEAR = np.linspace(-0.03, 0.03, 9)
_STRETCHES = np.array([0.05, 0.3, 0.7, 1.5, 2.5, 4.5, 7.5, 11.5, 16.5])  # their edges, in orders
_WHITE = 100.0  # the height that becomes a pixel of 1


@dataclass(frozen=True)
class Order(Input):
    """A `(1, 32, 32)` image with a row for each band and fault type; docs/physics.md lists the columns."""

    revolutions: float | None = 30.0  # in a window; None takes data.window's samples instead

    def __post_init__(self) -> None:
        if self.revolutions is not None and not (
            isinstance(self.revolutions, int | float) and LEAST_REVOLUTIONS <= self.revolutions <= 1000
        ):
            raise InputError(
                f"input.revolutions={self.revolutions}: give {LEAST_REVOLUTIONS} to 1000. In fewer, "
                "a fault's line merges with the shaft's."
            )

    def window(self, machine: Machine, samples: int) -> int:
        rpm, _ = _speed_and_orders(machine, "A recording")
        least = math.ceil((self.revolutions or LEAST_REVOLUTIONS) * 60 / rpm * machine.fs_hz)
        return least if self.revolutions else max(least, samples)

    def prepare(self, recording: Recording) -> Recording:
        _speed_and_orders(recording.machine, recording.name)
        return refine_speed(recording)

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        rpm, orders = _speed_and_orders(machine, "A recording")
        spectra = envelope_spectra(windows.cpu().numpy(), machine, max(top_order(orders), _STRETCHES[-1] + 1))
        lines = find_lines(spectra, orders, rpm)
        heights = np.concatenate([_at_faults(lines, orders), _elsewhere(spectra, lines.spectra)], axis=-1)
        pixels = np.minimum(np.log1p(heights) / math.log1p(_WHITE), 1)
        return torch.from_numpy(pixels.reshape(len(windows), *SHAPE)).to(windows.device, torch.float32)


def _at_faults(lines: Lines, orders: Orders) -> np.ndarray:
    """`(batch, bands, faults, FAULT_COLUMNS)`: each fault's lines, and the sidebands of its load zone."""
    # A cage has no load zone, so its columns go to higher harmonics: it knocks, where a ball only swells.
    spacing = {"ball": orders.ftf, "cage": len(HARMONICS) * orders.ftf}
    carriers = np.array([spacing.get(fault, 1.0) for fault in FAULTS])
    far = (lines.heights(offsets=-2 * carriers) + lines.heights(offsets=2 * carriers)) / 2
    # A ball that skids leaves a hump in place of a line.
    smeared = lines.heights(np.outer(HARMONICS, 1 + _SMEAR).ravel())
    return np.concatenate(
        [
            lines.heights(),
            lines.heights(offsets=-carriers),
            lines.heights(offsets=carriers),
            far,
            smeared.reshape(*far.shape, -1).mean(axis=-1),
            lines.heights(HARMONICS - 0.5),  # a ball's spin; for other faults, a sign of a different cause
        ],
        axis=-1,
    )


def _elsewhere(whole: Spectra, rest: Spectra) -> np.ndarray:
    """`(batch, bands, 4, 8)`: what else goes on, against which a fault's lines are judged."""
    edges = rest.index(_STRETCHES)
    heights, floor = rest.heights[..., : edges[-1]], rest.floor[..., : edges[-1]]
    power = np.add.reduceat((heights * floor) ** 2, edges[:-1], axis=-1) / np.diff(edges)
    return np.stack(
        [
            whole.heights[..., whole.index(np.arange(1, 9))],
            np.maximum.reduceat(heights, edges[:-1], axis=-1),
            np.sqrt(power),
            floor[..., (edges[:-1] + edges[1:]) // 2],
        ],
        axis=2,
    )


def _speed_and_orders(machine: Machine, name: str) -> tuple[float, Orders]:
    if not machine.rpm or machine.orders is None:
        lacking = "bearing" if machine.rpm else "shaft speed"
        raise InputError(
            f"{name} has no {lacking}, which input=order needs. State rpm, and one of bearing, geometry and "
            "orders, or use input=spectrum."
        )
    if usable_hz(machine) < needed_hz(machine):
        raise InputError(
            f"{name} holds nothing above {usable_hz(machine):.0f} Hz, but input=order needs "
            f"{needed_hz(machine):.0f} Hz, twice the inner race's frequency at {machine.rpm:.0f} rpm. "
            "Check the rate and the speed, or record at a higher rate."
        )
    return machine.rpm, machine.orders
