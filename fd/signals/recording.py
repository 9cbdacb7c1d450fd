"""Vibration, of one channel or several, and what is known about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fd.errors import InputError
from fd.signals.bearing import Orders

RATES_HZ = (1, 10_000_000)  # the lowest and highest sampling rate
SPEEDS_RPM = (1, 200_000)  # of a running shaft
RPM_ERROR = 0.08  # the share by which a stated speed may be off: nameplates and drives' displays are that far
LEAST_CHANGE = 0.012  # of a speed that counts as varying; less only widens the lines a little


@dataclass(frozen=True, eq=False)
class SpeedProfile:
    """The shaft speed over a recording, straight between its points and level beyond them."""

    seconds: np.ndarray  # (points,), rising, from the start of the source signal
    rpm: np.ndarray  # (points,), above zero

    def mean(self, seconds: float) -> float:
        """Over a source signal of this length."""
        return float(
            np.interp(np.linspace(0, seconds, 4 * len(self.rpm) + 64), self.seconds, self.rpm).mean()
        )

    @property
    def change(self) -> float:
        """From slowest to fastest, as a share of the mean."""
        return float(np.ptp(self.rpm) / self.rpm.mean())


@dataclass(frozen=True)
class Machine:
    """What an input may know about a window besides its samples."""

    fs_hz: float
    rpm: float | None = None
    orders: Orders | None = None
    bandwidth_hz: float | None = None  # above this the signal was filtered out; None if it never was
    rpm_error: float = RPM_ERROR


@dataclass(frozen=True, eq=False)
class Recording:
    samples: np.ndarray  # (samples,) or (channels, samples), float32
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
    rpm_error: float = RPM_ERROR  # 0 if the speed was measured
    speed: SpeedProfile | None = None  # if the speed varies; `rpm` is then its mean
    # The share by which the speed changed before it was resampled to a steady one; None if it has not been.
    speed_change: float | None = None
    source: str = ""  # the file that it was read from, which its other channels share
    channels: tuple[str | int, ...] = ()  # what picks them from that file: their names or numbers, if known

    def __len__(self) -> int:
        return self.samples.shape[-1]

    @property
    def origin(self) -> str:
        """What recordings of one moment on one machine have in common: their file, or else their name."""
        return self.source or self.name

    def channel(self, index: int) -> Recording:
        """A view of one channel."""
        samples = np.atleast_2d(self.samples)[index]
        return replace(self, samples=samples, channels=self.channels[index : index + 1])

    @property
    def by_channel(self) -> list[Recording]:
        return [self] if self.samples.ndim == 1 else [self.channel(n) for n in range(len(self.samples))]

    def each(self, change: Callable[[Recording], Recording]) -> Recording:
        """With a function of one channel applied to each."""
        return stack([change(own) for own in self.by_channel])

    @property
    def seconds(self) -> float:
        return len(self) / self.fs_hz

    @property
    def machine(self) -> Machine:
        return Machine(self.fs_hz, self.rpm, self.orders, self.bandwidth_hz, self.rpm_error)

    def at_rpm(self, rpm: float | None) -> Recording:
        """With another mean speed, which scales its profile."""
        if self.speed and self.rpm and rpm:
            return replace(self, rpm=rpm, speed=replace(self.speed, rpm=self.speed.rpm * rpm / self.rpm))
        return replace(self, rpm=rpm, speed=None)

    def piece(self, start: int, stop: int) -> Recording:
        """A view of the samples from `start` up to `stop`."""
        return replace(self, samples=self.samples[..., start:stop], start=self.start + start)

    def first(self, seconds: float | None) -> Recording:
        """A copy of its start, so that the rest can be freed. All of it for None."""
        if seconds is None or seconds >= self.seconds:
            return self
        return replace(self, samples=self.samples[..., : round(seconds * self.fs_hz)].copy())


def stack(channels: Sequence[Recording]) -> Recording:
    """Channels of one moment as one recording, over the stretch that all cover. The first says the rest."""
    first, *others = channels
    if not others:
        return first
    if any(own.fs_hz != first.fs_hz for own in others):
        raise InputError(
            f"{first.source or first.name}: its channels differ in rate. Choose those of one rate."
        )
    start, stop = max(own.start for own in channels), min(own.start + len(own) for own in channels)
    samples = np.stack([own.samples[start - own.start : stop - own.start] for own in channels])
    names = tuple(name for own in channels for name in own.channels)
    return replace(first, samples=samples, start=start, channels=names)
