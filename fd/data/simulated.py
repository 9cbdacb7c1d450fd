"""Simulated recordings of a test rig: five states, several bearings and speeds, mostly healthy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fd.data.base import Dataset, listed
from fd.errors import InputError, require_count, require_number
from fd.signals.bearing import FAULTS, NORMAL
from fd.signals.catalogue import CATALOGUE
from fd.signals.recording import Machine, Recording
from fd.signals.rig import Rig

_MAX_SAMPLES = 1 << 30  # 4 GB


@dataclass(frozen=True)
class Simulated(Dataset):
    fs: float = 12000.0
    rpm: float = 1797.0
    speeds: Sequence[float] = (1.0, 0.92, 0.84)  # as shares of `rpm`; each is one condition
    bearings: int = 6  # per class
    seconds: float = 3.0  # of each faulty bearing at each speed
    healthy_seconds: float = 15.0
    seed: int = 0  # apart from the run's, so that repeats share their data

    simulated: ClassVar[bool] = True
    rig: ClassVar[Rig] = Rig()
    # Successive bearings of a class take its states, and the types, in turn.
    states: ClassVar[dict[str, tuple[str, ...]]] = {state: (state,) for state in (NORMAL, *FAULTS)}
    types: ClassVar[tuple[str, ...]] = ("6205",)

    def __post_init__(self) -> None:
        for key, least in {"fs": 1000, "rpm": 10, "seconds": 0.1, "healthy_seconds": 0.1}.items():
            require_number(f"data.{key}", getattr(self, key), least)
        if len(listed(self.channel)) > 1:
            raise InputError("The simulated rig has one sensor. Leave out data.channel.")
        require_count("data.bearings", self.bearings)
        require_count("data.seed", self.seed, least=0)
        shares = self.speeds if isinstance(self.speeds, list | tuple) else ()
        if not (shares and all(isinstance(share, int | float) and 0.1 <= share <= 10 for share in shares)):
            raise InputError(f"data.speeds={self.speeds}: give shares of data.rpm, such as [1.0,0.9].")
        seconds = self.healthy_seconds + (len(self.states) - 1) * self.seconds
        if seconds * self.bearings * len(shares) * self.fs > _MAX_SAMPLES:
            raise InputError(
                f"The simulation would exceed {_MAX_SAMPLES} samples. Lower data.seconds, "
                "data.healthy_seconds, data.bearings or data.fs."
            )

    def read(self) -> Iterator[Recording]:
        for place, label in enumerate(self.states):
            for number in range(self.bearings):
                # A stream for each bearing keeps the first ones the same when more are asked for.
                yield from self._record(label, number, np.random.default_rng([self.seed, place, number]))

    def _record(self, label: str, number: int, rng: np.random.Generator) -> Iterator[Recording]:
        states = self.states[label]
        bearing = self.rig.mount(states[number % len(states)], self.fs, rng)
        orders = self.stated_orders() or CATALOGUE[self.types[number % len(self.types)]].orders
        samples = round(self.fs * (self.healthy_seconds if label == NORMAL else self.seconds))
        bearing_id = f"{label}_{number + 1}"
        for rpm in dict.fromkeys(round(self.rpm * share) for share in self.speeds):
            yield Recording(
                self.rig.record(bearing, Machine(self.fs, rpm, orders), samples, rng),
                float(self.fs),
                label,
                name=f"{bearing_id}_{rpm}rpm",
                rpm=float(rpm),
                orders=orders,
                bearing_id=bearing_id,
                condition=f"{rpm}rpm",
            )
