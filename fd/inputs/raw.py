"""The waveform itself."""

from dataclasses import dataclass

from torch import Tensor

from fd.inputs.base import Input, standardise
from fd.signals.recording import Machine


@dataclass(frozen=True)
class Raw(Input):
    """`(1, samples)`, with zero mean and unit variance."""

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        return standardise(windows).unsqueeze(1)
