"""One channel of vibration and what is known about it."""

from dataclasses import dataclass, replace

import numpy as np

from fd.signals.bearing import Orders


@dataclass(frozen=True)
class Machine:
    """What an input may know about a window besides its samples."""

    fs_hz: float
    rpm: float | None = None
    orders: Orders | None = None
    bandwidth_hz: float | None = None  # above this the signal was filtered out; None if it never was


@dataclass(frozen=True, eq=False)
class Recording:
    samples: np.ndarray  # (samples,), float32
    fs_hz: float
    label: str = ""
    name: str = ""  # names the source signal; pieces cut from it keep the name
    rpm: float | None = None
    orders: Orders | None = None
    bearing_id: str | None = None  # the physical bearing; None if unknown
    condition: str | None = None
    unit: str | None = None
    bandwidth_hz: float | None = None
    start: int = 0  # where this piece begins in the source signal, in samples

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def seconds(self) -> float:
        return len(self) / self.fs_hz

    @property
    def machine(self) -> Machine:
        return Machine(self.fs_hz, self.rpm, self.orders, self.bandwidth_hz)

    def piece(self, start: int, stop: int) -> "Recording":
        """A view of the samples from `start` up to `stop`."""
        return replace(self, samples=self.samples[start:stop], start=self.start + start)
