"""Any set of the `bearing-datasets` package, with its labels, bearings, conditions, speeds and orders."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from fd.data.base import MAX_SAMPLES, Published, listed
from fd.data.readers import Channel
from fd.errors import InputError, missing_extra, require_number
from fd.signals.bearing import Orders
from fd.signals.recording import Recording, stack

log = logging.getLogger(__name__)

_MOST_GB = 10  # that are downloaded without being asked for by the package's own command
_VIBRATION = ("acceleration", "velocity", "displacement", "unknown")  # the first that a set has is used
_BEARING_FAULTS = {"inner", "outer", "rolling_element", "cage", "bearing"}
_UNSTATED = ("none", "unknown")


@dataclass(frozen=True)
class Catalog(Published):
    """`root` is the package's folder of built sets."""

    dataset: str = ""
    label: str = "fault_type"  # the column that gives the class
    where: Mapping[str, Any] | None = None  # the values to keep, by column
    seconds: float | None = None  # from the start of each recording

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.seconds is not None:
            require_number("data.seconds", self.seconds, least=0.01)

    @cached_property
    def built(self) -> Any:
        """The package's own dataset object. One of its sets that is not there yet is downloaded."""
        try:
            import bearing_datasets as bd
        except ImportError as error:
            raise missing_extra("data=catalog", "catalog", error) from error
        name, known = str(self.dataset), bd.list_datasets()
        root = Path(str(self.root or bd.get_root()[0] or self.folder("catalog"))).expanduser()
        if not (root / name / "manifest.json").is_file():
            # A set of one's own is built by running its code, which a stored config must not be able to ask.
            if name not in known:
                raise InputError(
                    f"data.name={name} is not built in {root}. Build your own with `bearing-datasets build "
                    f"FOLDER --root {root}`, or choose from {', '.join(known)}."
                )
            _download(name, root)
        return bd.open(name, root)

    def notice(self) -> str:
        return _notice(self.built.name, self.built.manifest)

    def read(self) -> Iterator[Recording]:
        table = self.built.metadata()
        for column in (self.label, *(self.where or ())):
            if column not in table:
                raise InputError(f"{self.dataset} has no column {column}. It has {', '.join(table)}.")
        for column, values in (self.where or {}).items():
            kept = table[column].map(_text).isin(map(_text, listed(values)))
            if not kept.any():
                found = ", ".join(table[column].map(_text).unique()[:40])
                raise InputError(f"data.where: no {column} is {values}. Choose from {found}.")
            table = table[kept]
        channels = self._channels(table)
        if self._samples(table[table.channel.isin(channels)]) > MAX_SAMPLES:
            raise InputError(
                f"{self.dataset} is over the limit of {MAX_SAMPLES:,} samples. Narrow it with data.where or "
                "data.seconds."
            )
        skipped = Counter[str]()
        for _, group in table.groupby("recording_id", sort=False):
            rows = {row["channel"]: row for row in group.to_dict("records")}
            if reason := self._unfit(rows, channels):
                skipped[reason] += 1
            else:
                yield stack([self._recording(rows[channel]) for channel in channels])
        for reason, count in skipped.items():
            log.warning("%d recording(s) of %s are left out: %s.", count, self.dataset, reason)

    def _channels(self, table: Any) -> list[str]:
        """Those named, or else the vibration sensor that is most often at the fault."""
        names = list(table.channel.unique())
        if self.channel is not None:
            wanted = [names[own] if own in range(len(names)) else str(own) for own in listed(self.channel)]
            if not set(wanted) <= set(names):
                raise InputError(f"data.channel={self.channel}: choose from {', '.join(names)}.")
            return wanted
        for quantity in _VIBRATION:
            if len(own := table[table.quantity == quantity] if "quantity" in table else table):
                return [own.groupby("channel", sort=False).sensor_at_fault.sum().idxmax()]
        raise InputError(
            f"{self.dataset} has no vibration sensor. Name one of {', '.join(names)} as data.channel."
        )

    def _samples(self, table: Any) -> float:
        return table.n_samples.clip(upper=self.seconds and table.fs * self.seconds).sum()

    def _unfit(self, rows: Mapping[str, Any], channels: list[str]) -> str | None:
        if not set(channels) <= set(rows):
            return f"they lack {' or '.join(channels)}"
        first = rows[channels[0]]
        if first[self.label] == "unknown":
            return f"their {self.label} is unknown"
        if first.get("speed_rpm") == 0:
            return "the machine is stopped"
        nearer = {name for name, row in rows.items() if row["sensor_at_fault"]}
        if _BEARING_FAULTS & set(first["fault_type"].split("+")) and nearer and not nearer & set(channels):
            return f"their fault is at another sensor than {' or '.join(channels)}"
        return None

    def _recording(self, row: Mapping[str, Any]) -> Recording:
        stated = {key: value for key, value in row.items() if value not in _UNSTATED}
        samples = self.built.signal(row["signal_id"], stop=self.seconds and round(self.seconds * row["fs"]))
        source = f"{self.dataset}/{row['recording_id']}"
        orders = [_positive(stated.get(key)) for key in ("bpfi", "bpfo", "bsf", "ftf")]
        # A nominal speed says little of a run-up, and would put every fault frequency in the wrong place.
        rpm = (
            _positive(stated.get("speed_rpm"))
            if stated.get("speed_profile", "constant") == "constant"
            else None
        )
        load = f"{_text(stated['load'])} {stated.get('load_unit', '')}" if "load" in stated else None
        return replace(
            Channel.of(samples, row["channel"], source).recording(row["fs"]),
            label=_text(row[self.label]).replace("rolling_element", "ball"),
            name=row["recording_id"],
            source=source,
            channels=(row["channel"],),
            rpm=self.rpm or rpm,
            orders=self.stated_orders() or (Orders(*orders) if all(orders) else None),
            bearing_id=_text(stated["bearing_id"]) if "bearing_id" in stated else None,
            condition=_text(stated.get("operating_condition") or load or rpm or "").strip() or None,
            unit=stated.get("unit"),
        )


def _download(name: str, root: Path) -> None:
    package = import_module("bearing_datasets.build")  # the package's `build` is a function
    spec = package.load_spec(name)
    lock = spec["dir"] / "files.lock.json"
    gb = sum(file["size"] for file in json.loads(lock.read_bytes())) / 1e9 if lock.is_file() else 0
    command = f"`bearing-datasets build {name} --root {root}`"
    if gb > _MOST_GB:
        raise InputError(f"{name} is a download of {gb:.0f} GB. Fetch it, or a part of it, with {command}.")
    log.warning("%s Downloading %.2g GB from its publisher into %s.", _notice(name, spec), gb, root)
    try:
        package.build(name, root)
    except (RuntimeError, OSError, ValueError) as error:
        raise InputError(f"{name} could not be built ({error}). Try again with {command}.") from error


def _notice(name: str, facts: Mapping[str, Any]) -> str:
    return re.sub(
        r"\s+", " ", f"{name} has the licence: {facts['license']}. Cite: {facts['citation']}"
    ).strip()


def _text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _positive(value: object) -> Any:
    return float(value) if isinstance(value, int | float) and value > 0 else None
