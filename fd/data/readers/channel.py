"""A channel of a file, and the checks that make it a recording."""

import math
import re
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fd.errors import InputError, require_within
from fd.signals.recording import LEAST_CHANGE, RATES_HZ, Recording
from fd.signals.tacho import from_pulses, from_readings

MAX_SAMPLES = 1_000_000_000  # per channel: 23 hours at 12 kHz
MAX_COLUMNS = 256
BLOCK = 1 << 20  # samples handled at once
RATE_TOLERANCE = 0.01  # rates closer than this are one rate, printed differently
UNCLOSED = "The writer did not close the file. Every sample in it is used."
NOTES: ContextVar[list[str]] = ContextVar("notes")  # on the file that is being read
_MAX_VALUE = 1e15  # instruments mark an overload with values such as 9.9e37
_MAX_OFFSET = 1000  # times the signal's range; beyond it float32 would round the vibration away


class UnknownChannel(InputError):
    """A name or number that picks no single channel of the file."""


@dataclass(frozen=True, eq=False)
class Channel:
    """A column of numbers that is only loaded when asked for."""

    name: str
    length: int
    read: Callable[[int, int], np.ndarray]  # the values from start up to stop, at the file's precision
    unit: str | None = None
    fs_hz: float | None = None  # as the file states it
    rpm: float | None = None
    source: str = "array"  # the file, as messages name it
    index: int = 0
    notes: tuple[str, ...] = ()  # what was left out of the file, or assumed
    no_rate: str = "the file states no sampling rate"
    place: Callable[[int], str] = "sample {}".format  # where in the file a sample is
    timers: tuple[Channel, ...] = ()  # the speed and tachometer columns beside it, which are no signals
    rpm_per_value: float | None = None  # if it is a column of speeds
    tacho: tuple[Channel, int] | None = None  # the one to follow, and its pulses in a turn

    @classmethod
    def of(cls, values: np.ndarray, name: str = "0", source: str = "array") -> Channel:
        values = np.asarray(values)
        if values.ndim != 1 or values.dtype.kind not in "fiu":
            raise InputError(f"Give one channel of real numbers, not {values.dtype} of shape {values.shape}.")
        check_size(len(values))
        return cls(name, len(values), lambda start, stop: values[start:stop], source=source)

    def head(self, count: int = 1 << 16) -> np.ndarray:
        return self.read(0, min(count, self.length)).astype(np.float64)

    def rate_conflict(self, fs_hz: float | None) -> str | None:
        """What to tell a user whose stated rate replaces a different one in the file."""
        if fs_hz is None or self.fs_hz is None or same_rate(fs_hz, self.fs_hz):
            return None
        return f"The stated rate of {fs_hz:g} Hz is used, although the file says {self.fs_hz:g} Hz."

    def recording(self, fs_hz: float | None = None) -> Recording:
        """Loads and checks the samples. A stated rate wins over the file's."""
        fs_hz = self.fs_hz if fs_hz is None else fs_hz
        with reading(self.source):
            if fs_hz is None:
                raise InputError(f"{self.no_rate}. Give it in Hz, with --fs, data.fs or a manifest's fs.")
            require_within("the sampling rate in Hz", fs_hz, RATES_HZ)
            recording = Recording(self._samples(), float(fs_hz), name=self.name, rpm=self.rpm, unit=self.unit)
            return self._timed(recording)

    def _timed(self, recording: Recording) -> Recording:
        """With the speed of its tachometer, or of the one column of speeds beside it."""
        readings = [(timer, 1) for timer in self.timers if timer.rpm_per_value]
        if not self.tacho and len(readings) != 1:
            return recording
        timer, pulses = self.tacho or readings[0]
        fs_hz = recording.fs_hz * (timer.fs_hz / self.fs_hz if timer.fs_hz and self.fs_hz else 1)
        if timer.rpm_per_value:
            speed = from_readings(timer.read(0, timer.length) * timer.rpm_per_value, fs_hz)
        else:
            speed = from_pulses(timer._samples(), fs_hz, pulses, f"channel {timer.name}")
        if speed is None:
            return recording
        # A column may hold a drive's setting, so it counts as a measurement only if it is named as the tacho.
        recording = replace(recording, rpm=speed.mean(recording.seconds), speed=speed)
        if self.tacho:
            return replace(recording, rpm_error=0.0)
        if speed.change > LEAST_CHANGE:
            return recording
        return replace(recording, rpm=self.rpm or recording.rpm, speed=None)

    def _samples(self) -> np.ndarray:
        if self.length < 2:
            raise InputError(f"channel {self.name} is too short: {self.length} sample(s). Record for longer.")
        samples = np.empty(self.length, np.float32)
        offset = 0.0
        for start in range(0, self.length, BLOCK):
            block = self.read(start, min(start + BLOCK, self.length)).astype(np.float64, copy=False)
            valid = np.abs(block) < _MAX_VALUE
            if not valid.all():
                first = int(valid.argmin())
                cause = "missing or not a number (NaN)" if np.isnan(block[first]) else f"{block[first]:g}"
                raise InputError(
                    f"channel {self.name}, {self.place(start + first)}: the value is {cause}. "
                    "Export the recording again, or cut it to a stretch without gaps."
                )
            if not start and abs(block[0]) > _MAX_OFFSET * np.ptp(block) > 0:
                offset = block.mean()
            samples[start : start + BLOCK] = block - offset
        if samples.min() == samples.max():
            raise InputError(
                f"channel {self.name} is flat: every sample is {samples[0]:g}. "
                "Check the sensor and its cable, or choose another channel."
            )
        return samples


class Spool:
    """A column of float64 that moves to a temporary file when long, so hours of it take no memory."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(BLOCK)  # noqa: SIM115 (lives as long as this object)
        weakref.finalize(self, self._file.close)

    def append(self, values: np.ndarray) -> None:
        self._file.write(np.ascontiguousarray(values, np.float64).data)

    def __call__(self, start: int, stop: int) -> np.ndarray:
        self._file.seek(8 * start)
        return np.frombuffer(self._file.read(8 * (stop - start)))


def same_rate(first_hz: float, second_hz: float) -> bool:
    return math.isclose(first_hz, second_hz, rel_tol=RATE_TOLERANCE)


def check_size(samples: int = 0, columns: int = 0) -> None:
    if samples > MAX_SAMPLES:
        raise InputError(f"over the limit of {MAX_SAMPLES:,} samples per channel. Export shorter pieces.")
    if columns > MAX_COLUMNS:
        raise InputError(f"over the limit of {MAX_COLUMNS} columns. Export one sample per row.")


def note(remark: str) -> None:
    """Tells the user what is left out of the file, or assumed of it."""
    NOTES.get([]).append(remark)


def truncated(where: str) -> InputError:
    return InputError(f"the file is truncated {where}. Copy or export it again.")


@contextmanager
def reading(source: Path | str) -> Iterator[None]:
    """Puts the file's name to any failure: the formats' libraries raise every kind on a damaged file."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source}: {error}") from error
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{source} cannot be read: {error.strerror}.") from error
        cause = f"or damaged, or is not what its extension says ({str(error).strip()[:160] or repr(error)})"
        raise InputError(f"{source}: {truncated(cause)}") from error


def describe(channels: Sequence[Channel]) -> str:
    return ", ".join(c.name if c.name == str(c.index) else f"{c.index} = {c.name}" for c in channels)


def select(channels: Sequence[Channel], wanted: str | int) -> Channel:
    """The channel with that name, else that index, else that word in its name (`DE` for `X105_DE_time`)."""
    text = _words(str(wanted))
    by_name = [c for c in channels if text in (_words(c.name), _words(f"{c.name} {c.unit}"))]
    by_index = [c for c in channels if str(c.index) == str(wanted).strip()]
    by_word = [c for c in channels if text in _words(c.name) and not text.strip().isdigit()]
    exact = [c for c in channels if c.name == wanted]
    for matches in (by_index, by_name) if isinstance(wanted, int) else (exact, by_name, by_index, by_word):
        if len(matches) == 1:
            return matches[0]
    raise UnknownChannel(f"{wanted!r} does not name one channel. Choose from {describe(channels)}.")


def with_tacho(channels: Sequence[Channel], tacho: str) -> list[Channel]:
    """The other channels, each following the one that `tacho` names as `CHANNEL` or `CHANNEL:PULSES`."""
    match = re.fullmatch(r"(.+?)(?::\s*(\d+))?", tacho.strip())
    if not match or int(match[2] or 1) < 1:
        raise InputError(f"tacho {tacho!r}: give a channel, and its pulses per turn if not one: tacho:60.")
    timers = dict.fromkeys(timer for channel in channels for timer in channel.timers)
    counted = [replace(timer, index=index) for index, timer in enumerate(timers, len(channels))]
    chosen = select([*channels, *counted], match[1])
    if channels == [chosen]:
        raise InputError(f"it holds no signal beside its tachometer, {chosen.name}.")
    return [replace(each, tacho=(chosen, int(match[2] or 1))) for each in channels if each is not chosen]


def _words(name: str) -> str:
    return " {} ".format(" ".join(re.findall(r"-?[^\W_]+", name.casefold())))
