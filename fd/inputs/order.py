"""Envelope spectra read at the bearing's own fault frequencies, so that they mean the same on any machine."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fd.errors import InputError, require_number
from fd.inputs import comb_image, line_image
from fd.inputs.base import Input
from fd.signals.combs import find_combs, needed_hz, spectra_of
from fd.signals.envelope import usable_hz
from fd.signals.recording import Machine, Recording
from fd.signals.speed import refine_speed, steadied

if TYPE_CHECKING:
    from torch import Tensor

SHAPES = {1: line_image.SHAPE, 2: comb_image.SHAPE}  # by layout
SHAPE = comb_image.SHAPE
LEAST_REVOLUTIONS = 20


@dataclass(frozen=True)
class Order(Input):
    """An image with a row for each band, fault type and candidate comb."""

    revolutions: float | None = 30.0  # in a window; None takes data.window's samples instead
    fewest: float = 18.0  # a diagnosis takes a shorter recording as one window, down to this many revolutions
    layout: int = 2

    def __post_init__(self) -> None:
        if self.revolutions is not None and not (
            isinstance(self.revolutions, int | float) and LEAST_REVOLUTIONS <= self.revolutions <= 1000
        ):
            raise InputError(
                f"input.revolutions={self.revolutions}: give {LEAST_REVOLUTIONS} to 1000. In fewer, "
                "a fault's line merges with the shaft's."
            )
        require_number("input.fewest", self.fewest, least=8)
        if self.layout not in SHAPES:
            raise InputError(f"input.layout={self.layout}: give 2, or 1 for the image of fd 0.1.0.")

    def window(self, machine: Machine, samples: int) -> int:
        least = math.ceil((self.revolutions or LEAST_REVOLUTIONS) * 60 / _speed(machine) * machine.fs_hz)
        return least if self.revolutions else max(least, samples)

    def prepare(self, recording: Recording) -> Recording:
        _speed(recording.machine, recording.name)
        recording = steadied(recording)
        return refine_speed(recording) if self.layout == 1 else recording

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        return windows.new_tensor(self.image(windows.cpu().numpy(), machine)).float()

    def image(self, samples: np.ndarray, machine: Machine) -> np.ndarray:
        _speed(machine)
        if self.layout == 1:
            return line_image.line_image(samples, machine)
        return comb_image.comb_image(find_combs(*spectra_of(samples, machine), machine))


def _speed(machine: Machine, name: str = "A recording") -> float:
    """The rpm of a machine that can be read in orders."""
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
    return machine.rpm
