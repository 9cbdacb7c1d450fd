"""What every dataset provides."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import platformdirs

from fd.data.splits import Parts, Split
from fd.signals.bearing import Orders, resolve_orders
from fd.signals.recording import Recording
from fd.signals.resample import USABLE_BAND, convert


@dataclass(frozen=True)
class Dataset:
    """A source of labelled recordings. Its fields are keys of the `data` group."""

    root: str | None = None
    fs: float | None = None
    rpm: float | None = None
    bearing: str | int | None = None
    geometry: Sequence[float] | None = None
    orders: Sequence[float] | None = None
    channel: str | int | None = None

    simulated: ClassVar[bool] = False

    def read(self) -> Iterable[Recording]:
        """Each distinct signal once, under a name of its own, with the healthy class labelled `normal`."""
        raise NotImplementedError

    def load(self) -> list[Recording]:
        """The recordings at one rate and bandwidth, or the recorder's filter would give the class away."""
        recordings = list(self.read())
        fs_hz = self.common_rate(recordings)
        bandwidth_hz = USABLE_BAND * min(fs_hz, *(recording.fs_hz for recording in recordings))
        for index, recording in enumerate(recordings):  # in place: hours of signal are held only once
            recordings[index] = convert(recording, fs_hz, bandwidth_hz)
        return recordings

    def common_rate(self, recordings: Sequence[Recording]) -> float:
        return min(recording.fs_hz for recording in recordings)

    def split(self, recordings: Sequence[Recording], split: Split, window: int) -> Parts:
        """The training and test parts. A dataset with a protocol of its own overrides this."""
        return split(recordings, window)

    def stated_orders(self) -> Orders | None:
        return resolve_orders(self.bearing, self.geometry, self.orders)

    def folder(self, name: str) -> Path:
        """`root` or its subfolder `name`; without a root, `name` in FD_DATA or the user's cache."""
        if self.root is None:
            return Path(os.environ.get("FD_DATA") or platformdirs.user_cache_path("fd") / "data") / name
        root = Path(str(self.root)).expanduser()
        return root / name if (root / name).is_dir() else root
