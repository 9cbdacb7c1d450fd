"""Diagnoses files and folders, with what the user and a manifest say about each file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fd.data.manifest import Entry, find_manifest, read_manifest
from fd.data.readers import Channel, read_channels, signal_files
from fd.diagnosis.result import Diagnosis, Failure, Result
from fd.diagnosis.verdict import diagnose_recording
from fd.errors import InputError
from fd.models.trained import TrainedModel
from fd.signals.bearing import Orders

_RPM_RANGE = (1, 200_000)


@dataclass(frozen=True)
class Facts:
    """What the user states about a recording. Each replaces what the file says."""

    fs_hz: float | None = None
    rpm: float | None = None
    orders: Orders | None = None
    channel: str | int | None = None
    unit: str | None = None
    keep_own_rate: bool = False  # `fs_hz` is then only for a file that states none


def diagnose_channel(channel: Channel, model: TrainedModel, facts: Facts) -> Diagnosis:
    fs_hz, note = facts.fs_hz, channel.rate_conflict(facts.fs_hz)
    if note and facts.keep_own_rate:
        fs_hz, note = None, f"The file's own rate of {channel.fs_hz:g} Hz is used, not {fs_hz:g} Hz."
    rpm = channel.rpm if facts.rpm is None else facts.rpm
    if rpm and not _RPM_RANGE[0] <= rpm <= _RPM_RANGE[1]:
        raise InputError(
            f"{channel.source}: {rpm:g} rpm is no shaft speed. Give {_RPM_RANGE[0]} to {_RPM_RANGE[1]}."
        )
    recording = replace(
        channel.recording(fs_hz),
        name=f"{channel.source}, channel {channel.name}",
        rpm=rpm,
        orders=facts.orders,
        unit=facts.unit or channel.unit,
    )
    diagnosis = diagnose_recording(recording, model, channel.source, channel.name)
    return replace(diagnosis, channel_index=channel.index, notes=(*filter(None, [note]), *diagnosis.notes))


def diagnose_entry(entry: Entry, model: TrainedModel, facts: Facts) -> Iterator[Result]:
    """A result for each channel of the file; a bad one does not stop the rest. `entry` wins over `facts`."""
    own = {
        name: value
        for name in ("fs_hz", "rpm", "orders", "channel")
        if (value := getattr(entry, name)) is not None
    }
    facts = replace(facts, **own, keep_own_rate=facts.keep_own_rate and entry.fs_hz is None)
    file = str(entry.path)
    try:
        channels = read_channels(entry.path, facts.channel)
    except InputError as error:
        yield Failure(file, str(error))
        return
    errors = set()
    for channel in channels:
        try:
            yield replace(
                diagnose_channel(channel, model, facts), file=file, point=entry.point, time=entry.time
            )
        except InputError as error:
            if str(error) not in errors:  # a missing rate is one problem, however many channels lack it
                errors.add(str(error))
                yield Failure(file, str(error), channel.name)


def list_entries(paths: Sequence[Path], manifest: Path | None = None) -> list[Entry]:
    """An entry for each file and each file in a folder, from the manifest where that lists it.

    Without `manifest`, a folder's own `manifest.csv` is used. Without `paths`, the manifest names the files.
    """
    stated = read_manifest(manifest) if manifest else []
    entries = [] if paths else list(stated)
    for path in paths:
        files, rows = [path], stated
        if path.is_dir():
            files = [
                file for file in signal_files(path) if not (manifest and file.resolve() == manifest.resolve())
            ]
            if not manifest and (own := find_manifest(path)):
                rows = read_manifest(own)
        by_file: dict[Path, list[Entry]] = {}
        for row in rows:
            by_file.setdefault(row.path.resolve(), []).append(row)
        for file in files:
            entries += [replace(row, path=file) for row in by_file.pop(file.resolve(), [Entry(file)])]
        # A file that the manifest expects in this folder must not go missing unnoticed.
        entries += [rest[0] for file, rest in by_file.items() if file.is_relative_to(path.resolve())]
    return list(dict.fromkeys(entries))
