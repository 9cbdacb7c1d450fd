"""Diagnoses files and folders, with what the user and a manifest say about each file."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from fd.data.file_times import dated
from fd.data.manifest import Catalogue, Entry, find_manifest, read_catalogue, read_manifest
from fd.data.readers import Channel, read_channels, signal_files
from fd.data.readers.channel import UnknownChannel
from fd.data.readers.text import UNSTATED, Layout
from fd.diagnosis.cache import DiagnosisCache
from fd.diagnosis.limits import LENIENT, Limits, resolve_limits
from fd.diagnosis.result import Diagnosis, Failure, Result
from fd.diagnosis.stacked import diagnose_together
from fd.diagnosis.verdict import diagnose_recording
from fd.errors import InputError, require_within
from fd.models.trained import TrainedModel
from fd.signals.catalogue import Bearing, resolve_bearings
from fd.signals.recording import RATES_HZ, SPEEDS_RPM, Recording

_WIDEST_RANGE = 4.0  # the highest speed of a range over its lowest
_TACHO_TOLERANCE = 1.5  # a tachometer further than this from the stated speed has the wrong pulse count

Speed = float | tuple[float, float]  # in rpm: one, or the lowest and highest that it may be


@dataclass(frozen=True)
class Facts:
    """What the user states about a recording. Each replaces what the file says."""

    fs_hz: float | None = None
    rpm: Speed | None = None
    bearings: tuple[Bearing, ...] = ()
    channel: str | int | Sequence[str | int] | None = None
    unit: str | None = None
    rpm_exact: bool = False
    tacho: str | None = None  # CHANNEL or CHANNEL:PULSES
    limits: Limits | None = None
    keep_own_rate: bool = False  # `fs_hz` is then only for a file that states none
    layout: Layout = UNSTATED

    def __post_init__(self) -> None:
        if self.fs_hz is not None:
            require_within("fs", self.fs_hz, RATES_HZ)
        for rpm in filter(None, self.rpm if isinstance(self.rpm, tuple) else [self.rpm]):  # 0: stopped
            require_within("rpm", rpm, SPEEDS_RPM)
        if not isinstance(self.rpm, tuple):
            return
        if len(self.rpm) != 2 or not 0 < self.rpm[0] <= self.rpm[1] <= _WIDEST_RANGE * self.rpm[0]:
            raise InputError(
                f"rpm {':'.join(f'{each:g}' for each in self.rpm)}: give a range as LOW:HIGH, with HIGH at "
                f"most {_WIDEST_RANGE:g} times LOW. In a wider one, any comb fits some fault."
            )
        if self.rpm_exact:
            raise InputError("A range of speeds is not exact. Give one speed, or leave out --rpm-exact.")

    def under(self, entry: Entry) -> Facts:
        """With whatever the manifest's row says instead."""
        own: dict[str, Any] = {
            name: getattr(entry, name) for name in ("fs_hz", "rpm", "channel", "unit", "tacho")
        }
        own |= {
            "bearings": entry.bearings or None,
            "limits": resolve_limits(entry.limits, entry.machine_class),
        }
        own = {name: value for name, value in own.items() if value is not None}
        return replace(self, **own, keep_own_rate=self.keep_own_rate and entry.fs_hz is None)


def stated_facts(
    fs: float | None,
    rpm: Speed | None = None,
    rpm_exact: bool = False,
    bearing: str | int | Sequence[str | int] | None = None,
    geometry: Sequence[float] | None = None,
    orders: Sequence[float] | None = None,
    catalogue: str | Path | None = None,
    unit: str | None = None,
    limits: Sequence[float] | None = None,
    machine_class: str | None = None,
    layout: Layout = UNSTATED,
) -> Facts:
    """From the names that the command and the Python functions share."""
    names = [bearing] if isinstance(bearing, str | int) else bearing or []
    own = read_catalogue(Path(catalogue), layout.encoding) if catalogue else None
    bearings = resolve_bearings(names, geometry, orders, own)
    rpm = cast(Speed, tuple(rpm)) if isinstance(rpm, list) else rpm
    level = resolve_limits(limits, machine_class)
    return Facts(fs, rpm, bearings, unit=unit, rpm_exact=rpm_exact, limits=level, layout=layout)


def read_for(model: TrainedModel, path: Path | str, facts: Facts) -> list[list[Channel]]:
    """The file's channels, in the groups that the model takes together."""
    if not model.channels:
        if isinstance(facts.channel, list | tuple):
            raise InputError(f"{path}: this model reads one channel at a time. Name one, or none for all.")
        return [[own] for own in read_channels(path, facts.channel, facts.tacho, layout=facts.layout)]
    wanted = _listed(model.channels if facts.channel is None else facts.channel)
    try:
        return [read_channels(path, wanted, facts.tacho, layout=facts.layout)]
    except UnknownChannel as error:
        raise InputError(
            f"{error} The model reads {model.reading}: name them in that order with --channel A,B."
        ) from error


def _listed(channel: str | int | Sequence[str | int]) -> list[str | int]:
    if isinstance(channel, str):
        return [name.strip() for name in channel.split(",")]
    return [channel] if isinstance(channel, int) else list(channel)


def diagnose_channels(channels: Sequence[Channel], model: TrainedModel, facts: Facts) -> Diagnosis:
    """Of one channel, or of as many as the model reads together."""
    first, names = channels[0], [own.name for own in channels]
    if len(set(names)) != len(names) or len(names) != (len(model.channels) or 1):
        raise InputError(
            f"{first.source}: the model reads {model.reading}, not {', '.join(names)}. Give it those."
        )
    recordings, notes = zip(*(stated_recording(own, facts) for own in channels), strict=True)
    if model.channels:
        diagnosis = diagnose_together(recordings, model, first.source, names, facts.bearings)
    else:
        diagnosis = diagnose_recording(recordings[0], model, first.source, first.name, facts.bearings)
    told = (*notes[0], *diagnosis.notes)
    return replace(diagnosis, channel_index=first.index, notes=told, limits=facts.limits or LENIENT)


def stated_recording(channel: Channel, facts: Facts) -> tuple[Recording, list[str]]:
    """The channel's samples with all that is stated of them, and notes on the file and any conflict."""
    fs_hz, note = facts.fs_hz, channel.rate_conflict(facts.fs_hz)
    if note and facts.keep_own_rate:
        fs_hz, note = None, f"The file's own rate of {channel.fs_hz:g} Hz is used, not {fs_hz:g} Hz."
    recording = replace(
        channel.recording(fs_hz),
        name=f"{channel.source}, channel {channel.name}",
        orders=facts.bearings[0][1] if facts.bearings else None,
        unit=facts.unit or channel.unit,
    )
    recording = _at_stated_speed(recording, facts)
    if recording.rpm and not SPEEDS_RPM[0] <= recording.rpm <= SPEEDS_RPM[1]:
        raise InputError(
            f"{channel.source}: {recording.rpm:g} rpm is no shaft speed. "
            f"Give {SPEEDS_RPM[0]} to {SPEEDS_RPM[1]}."
        )
    return recording, [*channel.notes, note] if note else list(channel.notes)


def _at_stated_speed(recording: Recording, facts: Facts) -> Recording:
    rpm: float | None
    if isinstance(facts.rpm, tuple):
        low, high = facts.rpm
        rpm, error = math.sqrt(low * high), math.sqrt(high / low) - 1
    else:
        rpm, error = facts.rpm, 0.0 if facts.rpm_exact else recording.rpm_error
    if recording.rpm_error or rpm == 0:
        return replace(recording if rpm is None else recording.at_rpm(rpm), rpm_error=error)
    assert recording.rpm is not None
    if rpm and max(rpm / recording.rpm, recording.rpm / rpm) > _TACHO_TOLERANCE * (1 + error):
        raise InputError(
            f"{recording.name}: the tachometer gives {recording.rpm:.0f} rpm, far from the stated {rpm:.0f}. "
            "Give its pulses per turn, as in --tacho CHANNEL:PULSES."
        )
    return recording


def diagnose_entry(
    entry: Entry, model: TrainedModel, facts: Facts, cache: DiagnosisCache | None = None
) -> list[Result]:
    """A result for each channel of the file; a bad one does not stop the rest. `entry` wins over `facts`."""
    file = str(entry.path)
    if entry.error:
        return [Failure(file, entry.error)]
    if model.channels and "," not in (entry.channel or ""):  # as in training, where the list won too
        entry = replace(entry, channel=None)
    try:
        facts = facts.under(entry)
    except InputError as error:
        return [Failure(file, f"{file}: {error}")]
    kept = cache and cache.entry(entry.path, facts)
    results: Sequence[Result] | None = cache.read(kept) if cache and kept else None
    if results is None:
        results = list(_diagnose_file(entry.path, model, facts))
        diagnoses = [result for result in results if isinstance(result, Diagnosis)]
        # A file that changed while it was read must not be kept under its earlier content.
        if cache and kept and diagnoses == results and kept == cache.entry(entry.path, facts):
            cache.write(kept, diagnoses)
    time = entry.time or (dated(entry.path) or [None])[0]
    where: dict[str, Any] = {name: getattr(entry, name) for name in ("point", "machine", "bearing_id")}
    return [
        replace(each, file=file, time=time, **where) if isinstance(each, Diagnosis) else each
        for each in results
    ]


def _diagnose_file(path: Path, model: TrainedModel, facts: Facts) -> Iterator[Result]:
    try:
        groups = read_for(model, path, facts)
    except InputError as error:
        yield Failure(str(path), str(error))
        return
    errors = set()
    for channels in groups:
        try:
            yield diagnose_channels(channels, model, facts)
        except InputError as error:
            if str(error) not in errors:  # a missing rate is one problem, however many channels lack it
                errors.add(str(error))
                yield Failure(str(path), str(error), "+".join(own.name for own in channels))


def list_entries(
    paths: Sequence[Path],
    manifest: Path | None = None,
    catalogue: Catalogue | None = None,
    encoding: str | None = None,
) -> list[Entry]:
    """An entry for each file and each file in a folder, from the manifest where that lists it.

    Without `manifest`, a folder's own manifest is used. Without `paths`, the manifest names the files.
    """
    stated = read_manifest(manifest, catalogue, encoding) if manifest else []
    entries = [] if paths else list(stated)
    for path in paths:
        files, rows = [path], stated
        if path.is_dir():
            files = [file for file in signal_files(path) if not (manifest and real(file) == real(manifest))]
            if not manifest and (own := find_manifest(path)):
                rows = read_manifest(own, catalogue, encoding)
        by_file: dict[Path, list[Entry]] = {}
        for row in rows:
            by_file.setdefault(real(row.path), []).append(row)
        for file in files:
            entries += [replace(row, path=file) for row in by_file.pop(real(file), [Entry(file)])]
        # A file that the manifest expects in this folder must not go missing unnoticed.
        for file, rest in by_file.items():
            if file.is_relative_to(real(path)):
                entries += rest if os.path.lexists(file) else rest[:1]
    return list(dict.fromkeys(entries))


def real(path: Path) -> Path:
    """Without links, as far as they lead anywhere. `Path.resolve` raises on one that leads to itself."""
    return Path(os.path.realpath(path))
