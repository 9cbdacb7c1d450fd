"""What every dataset provides."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import platformdirs

from fd.data.copies import distinct
from fd.data.splits import Parts, Split
from fd.errors import InputError, require_within
from fd.signals.bearing import Orders
from fd.signals.catalogue import resolve_orders
from fd.signals.recording import RATES_HZ, SPEEDS_RPM, Recording
from fd.signals.resample import USABLE_BAND, convert

MAX_SAMPLES = 4_000_000_000  # 16 GB: 92 hours at 12 kHz


@dataclass(frozen=True)
class Dataset:
    """A source of labelled recordings. Its fields are keys of the `data` group."""

    root: str | None = None
    fs: float | None = None
    rpm: float | None = None
    bearing: str | int | None = None
    geometry: Sequence[float] | None = None
    orders: Sequence[float] | None = None
    channel: str | int | Sequence[str | int] | None = None  # a list is stacked

    group: ClassVar[str] = "data"
    simulated: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for key, value, bounds in (("fs", self.fs, RATES_HZ), ("rpm", self.rpm, SPEEDS_RPM)):
            if value is not None:
                require_within(f"data.{key}", value, bounds)
        if not listed(self.channel):
            raise InputError("data.channel=[] names no channel. Name some, or leave it out.")

    def read(self) -> Iterable[Recording]:
        """Each recording under a name of its own, with the healthy class labelled `normal`."""
        raise NotImplementedError

    def load(self) -> list[Recording]:
        """Each signal once, at one rate and bandwidth, or the recorder's filter would give the class away."""
        recordings = list(self.read())
        if not recordings:
            raise InputError(f"{type(self).__name__} holds no recordings. Check data.root.")
        fs_hz = self.common_rate(recordings)
        bandwidth_hz = USABLE_BAND * min(fs_hz, *(recording.fs_hz for recording in recordings))
        for index, recording in enumerate(recordings):  # in place: hours of signal are held only once
            recordings[index] = convert(recording, fs_hz, bandwidth_hz)
            if not recording.name:  # splits and scores tell recordings apart by their names
                recordings[index] = replace(recordings[index], name=f"recording {index}")
        return distinct(recordings)

    def common_rate(self, recordings: Sequence[Recording]) -> float:
        return min(recording.fs_hz for recording in recordings)

    def split(self, recordings: Sequence[Recording], split: Split, window: int) -> Parts:
        """The training and test parts. A dataset with a protocol of its own overrides this."""
        return split(recordings, window)

    def notice(self) -> str:
        """Any licence and credit, which a run prints and puts in its report."""
        return ""

    def stated_orders(self) -> Orders | None:
        return resolve_orders(self.bearing, self.geometry, self.orders)

    def folder(self, name: str) -> Path:
        """`root` or its subfolder `name`; without a root, `name` in FD_DATA or the user's cache."""
        if self.root is None:
            return Path(os.environ.get("FD_DATA") or platformdirs.user_cache_path("fd") / "data") / name
        root = Path(str(self.root)).expanduser()
        return root / name if (root / name).is_dir() else root


@dataclass(frozen=True)
class Published(Dataset):
    """Its recordings state their own rates, so `fs` is the rate to convert them to."""

    def common_rate(self, recordings: Sequence[Recording]) -> float:
        return self.fs or super().common_rate(recordings)


def listed(value: Any) -> list[Any]:
    """A key that takes one value or a list, without repeats."""
    return list(dict.fromkeys(value)) if isinstance(value, list | tuple) else [value]
