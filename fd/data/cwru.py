"""The Case Western Reserve University bearing data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fd.data.base import Published, listed
from fd.data.cwru_files import FAULT_FILES, HEALTHY_FILES, HEALTHY_FS_HZ, NOMINAL_RPM, fetch
from fd.data.readers.mat import mat_variables
from fd.errors import InputError
from fd.signals.bearing import NORMAL
from fd.signals.catalogue import CATALOGUE
from fd.signals.recording import Recording, stack

_BEARING_AT = {"DE": "6205", "FE": "6203"}
_CHOICES: dict[str, tuple[Any, ...]] = {
    "fs": (12000, 48000),
    "end": ("DE", "FE", "both"),
    "sensor": ("DE", "FE", "product", "faulty"),
    "classes": (4, 10),
    "loads": (0, 1, 2, 3),
    "healthy_loads": (0, 1, 2, 3),
    "sizes": (7, 14, 21),
}


class Entry(NamedTuple):
    """One of the publisher's files."""

    number: int
    fs_hz: int
    load: int
    fault: str = NORMAL
    end: str | None = None
    size: int | None = None


@dataclass(frozen=True)
class Cwru(Published):
    fs: float = 12000  # selects the fault files, and is the rate that all are brought to
    end: str = "DE"  # where the fault is
    sensor: str | Sequence[str] = "DE"  # a list is stacked
    loads: Sequence[int] | int = (0, 1, 2, 3)
    healthy_loads: Sequence[int] | int = (0, 2)
    sizes: Sequence[int] | int = (7, 14, 21)
    classes: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        for key, choices in _CHOICES.items():
            value = getattr(self, key)
            several = key.endswith("s") or (key == "sensor" and set(listed(value)) <= set(_BEARING_AT))
            if not all(item in choices for item in (listed(value) if several else [value])):
                raise InputError(f"data.{key}={value}: choose from {', '.join(map(str, choices))}.")
        if self.fs == 48000 and self.end != "DE":
            raise InputError("CWRU recorded fan-end faults at 12 kHz only. Use data.fs=12000 or data.end=DE.")
        if self.channel is not None or not self.sensor:
            raise InputError("Choose CWRU's channels with data.sensor=DE, FE or [DE,FE], not data.channel.")

    def entries(self) -> list[Entry]:
        healthy = [Entry(HEALTHY_FILES[load], HEALTHY_FS_HZ, load) for load in listed(self.healthy_loads)]
        return healthy + [
            Entry(numbers[load], fs_hz, load, fault, end, size)
            for (fs_hz, end, fault, size), numbers in FAULT_FILES.items()
            if fs_hz == self.fs and self.end in (end, "both") and size in listed(self.sizes)
            for load in listed(self.loads)
        ]

    def read(self) -> Iterator[Recording]:
        entries = self.entries()
        fetch([entry.number for entry in entries], self.folder("cwru"))
        for entry in entries:
            if self.sensor == "faulty":
                ends = [end for end in _BEARING_AT if (entry.end or self.end) in (end, "both")]
                yield from self.read_entry(entry, ends)
            else:
                together = stack(list(self.read_entry(entry, listed(self.sensor))))
                yield replace(together, name=f"{together.source}:{'+'.join(listed(self.sensor))}")

    def read_entry(self, entry: Entry, sensors: Sequence[str]) -> Iterator[Recording]:
        """One file's recording at each of the sensors, with the geometry of the bearing at that sensor."""
        path = self.folder("cwru") / f"{entry.number}.mat"
        try:
            variables = mat_variables(path)
        except InputError as error:
            raise InputError(f"{path} is damaged. Delete it, and it is downloaded again.") from error
        stated_rpm = _variable(variables, entry.number, "RPM")
        # 279.mat states 1732 rpm, but its spectrum and its load both say about 1775.
        rpm = NOMINAL_RPM[entry.load] if stated_rpm is None or entry.number == 279 else float(stated_rpm[0])
        recording = Recording(
            np.empty(0, np.float32),
            entry.fs_hz,
            label=f"{entry.fault}_{entry.size:02}" if entry.size and self.classes == 10 else entry.fault,
            rpm=self.rpm or rpm,
            bearing_id=f"{entry.end}_{entry.fault}_{entry.size:02}" if entry.size else NORMAL,
            condition=str(entry.load),
            unit="g",
            source=path.name,
        )
        for sensor in sensors:
            ends = list(_BEARING_AT) if sensor == "product" else [sensor]
            yield replace(
                recording,
                samples=np.prod([_signal(variables, entry.number, end, path) for end in ends], axis=0),
                name=f"{path.name}:{sensor}",
                channels=(sensor,),
                orders=self.stated_orders() or CATALOGUE[_BEARING_AT[ends[0]]].orders,
            )


def _variable(variables: dict[str, Any], number: int, suffix: str) -> np.ndarray | None:
    """Prefers the file's own number: some files hold another's variables as well, and 174.mat only 173's."""
    names = [name for name in variables if name.endswith(suffix)]
    names.sort(key=lambda name: name != f"X{number:03}{suffix}")
    return variables[names[0]].ravel() if names else None


def _signal(variables: dict[str, Any], number: int, end: str, path: Path) -> np.ndarray:
    samples = _variable(variables, number, f"_{end}_time")
    if samples is None:
        raise InputError(f"{path}: this copy has no {end} sensor. Use another data.sensor, or data.fs=12000.")
    return samples.astype(np.float32)
