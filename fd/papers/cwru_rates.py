"""CWRU with the healthy class at a wrong rate, on purpose, to measure what that does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fd.data.cwru import Cwru, Entry
from fd.data.splits import Parts, Split
from fd.errors import InputError
from fd.signals.bearing import NORMAL
from fd.signals.recording import Recording
from fd.signals.resample import convert

_LOW_HZ = 12000
_MISTAKES = ("stretched", "unconverted")


@dataclass(frozen=True)
class CwruRates(Cwru):
    """`healthy` is one of
    - `stretched`: the 48 kHz healthy files are taken for 12 kHz ones and upsampled, as in the GAF paper;
    - `unconverted`: the healthy test signal arrives at 12 kHz and is read as if it were at 48 kHz.
    """

    fs: float = 48000
    healthy: str = "unconverted"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.healthy not in _MISTAKES:
            raise InputError(f"data.healthy={self.healthy}: choose from {', '.join(_MISTAKES)}.")
        if self.fs == _LOW_HZ:
            raise InputError("data=cwru_rates needs data.fs=48000. For 12 kHz throughout, use data=cwru.")

    def read_entry(self, entry: Entry, sensors: Sequence[str]) -> Iterator[Recording]:
        for recording in super().read_entry(entry, sensors):
            if self.healthy == "stretched" and recording.label == NORMAL:
                # As in the paper, the faults are not narrowed to its bandwidth.
                recording = replace(convert(replace(recording, fs_hz=_LOW_HZ), self.fs), bandwidth_hz=None)
            yield recording

    def split(self, recordings: Sequence[Recording], split: Split, window: int) -> Parts:
        parts = split(recordings, window)
        if self.healthy != "unconverted":
            return parts
        test = [
            replace(recording, samples=convert(recording, _LOW_HZ).samples)
            if recording.label == NORMAL
            else recording
            for recording in parts.test
        ]
        return replace(parts, test=test)
