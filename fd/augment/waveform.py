"""The base of the augmenters that add windows of signal."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from fd.signals.recording import Machine, Recording
from fd.signals.windows import Batch


@dataclass(frozen=True)
class Material:
    """All that a waveform stage may draw on."""

    recordings: Sequence[Recording]  # the training part; may be empty
    machines: Sequence[Machine]  # the rates, speeds and bearings that the model is for
    window: Callable[[Machine], int]  # the window length on a machine, in samples
    channels: int = 1  # with more, windows are `(batch, channels, samples)`


@dataclass(frozen=True)
class Waveform:
    """Its fields are the keys of the `waveform` group. This base adds nothing."""

    # Draws the windows afresh as training goes on, so that no batch repeats one.
    per_batch: bool = field(default=False, kw_only=True)

    group: ClassVar[str] = "waveform"

    def supplies(self, labels: Sequence[str]) -> Sequence[str]:
        """The classes that it makes without a real example, given the labels in the data."""
        return ()

    def __call__(self, material: Material, rng: np.random.Generator) -> Iterator[Batch]:
        """The windows to add to the real ones."""
        return iter(())
