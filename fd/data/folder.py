"""A user's own recordings: one subfolder per class, or a manifest."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fd.data.base import MAX_SAMPLES, Dataset, listed
from fd.data.copies import distinct
from fd.data.manifest import Entry, find_manifest, read_manifest
from fd.data.readers import Channel, may_hold_signal, read_channel, read_channels, visible_files
from fd.data.readers.channel import same_rate
from fd.data.readers.text import Layout
from fd.data.splits import Parts, Split
from fd.errors import InputError
from fd.signals.bearing import NORMAL
from fd.signals.recording import Recording, stack

log = logging.getLogger(__name__)

_HEALTHY = re.compile(r"normal|healthy?|good|ok|baseline|no[ _-]?fault|正常|健康")
_MAX_LISTED = 10


@dataclass(frozen=True)
class Folder(Dataset):
    """`fs`, `rpm`, `channel` and the bearing hold for every file whose manifest row does not say.

    A list of channels holds for every file.
    """

    skip_unlabelled: bool = False  # a manifest's rows without a label, which are otherwise an error
    reader: Callable[[Path], list[Channel]] | None = None  # in place of fd's own readers
    encoding: str | None = None  # this and the following override what is found of a table's layout
    delimiter: str | None = None
    decimal: str | None = None
    first_line: int | None = None
    columns: Sequence[str] | None = None

    def read(self) -> list[Recording]:
        if self.root is None:
            raise InputError("data=folder needs data.root, the folder that holds the recordings.")
        root = Path(str(self.root)).expanduser()
        if not root.exists():
            raise InputError(f"data.root: {root} does not exist. Check the path.")
        manifest = root if root.is_file() else find_manifest(root)
        root = manifest.parent if manifest else root
        layout = Layout(self.encoding, self.delimiter, self.decimal, self.first_line, self.columns)
        entries = _tidy(
            _from_manifest(manifest, self.encoding, self.skip_unlabelled)
            if manifest
            else _from_subfolders(root)
        )
        noted = defaultdict(list)
        orders = self.stated_orders()
        recordings, own_rates, problems, total = [], [], [], 0
        for entry in entries:
            name = _source(entry, root)
            try:
                if entry.error:
                    raise InputError(entry.error)
                channel, *_ = channels = self._channels(entry, layout)
                if (total := total + sum(own.length for own in channels)) > MAX_SAMPLES:
                    problems.append(f"{root} is over the limit of {MAX_SAMPLES:,} samples. Train on a part.")
                    break
                recording = stack([own.recording(entry.fs_hz or own.fs_hz or self.fs) for own in channels])
            except InputError as error:
                problems.append(str(error))
                if len(problems) == _MAX_LISTED:
                    problems.append("The files after these were not read.")
                    break
                continue
            for note in filter(None, (*channel.notes, channel.rate_conflict(entry.fs_hz))):
                noted[note].append(name)
            own_rates.append(channel.fs_hz)
            recordings.append(
                replace(
                    recording,
                    name=name,
                    source=str(entry.path.resolve()),
                    channels=tuple(listed(self.channel)) if channels[1:] else (channel.name,),
                    label=str(entry.label),
                    orders=entry.orders or orders,
                    bearing_id=entry.bearing_id,
                    condition=entry.condition,
                    unit=entry.unit or recording.unit,
                )
            )
        if problems:
            raise InputError("\n".join(problems))
        for note, (first, *others) in noted.items():
            log.warning("%s%s: %s", first, f" and {len(others)} more" if others else "", note)
        rates = _settle("fs", self.fs, [entry.fs_hz for entry in entries], own_rates)
        speeds = _settle(
            "rpm", self.rpm, [entry.rpm for entry in entries], [r.rpm or None for r in recordings]
        )
        recordings = [
            _corrected(recording, float(fs_hz or recording.fs_hz), rpm)
            for recording, fs_hz, rpm in zip(recordings, rates, speeds, strict=True)
        ]
        # The same samples under another rate would no longer be alike once the rates agree.
        return distinct(recordings) if len({own.fs_hz for own in recordings}) > 1 else recordings

    def _channels(self, entry: Entry, layout: Layout) -> list[Channel]:
        options: dict[str, Any] = {"tacho": entry.tacho, "reader": self.reader, "layout": layout}
        if len(wanted := listed(self.channel)) > 1:
            return read_channels(entry.path, wanted, **options)
        return [read_channel(entry.path, wanted[0] if entry.channel is None else entry.channel, **options)]

    def split(self, recordings: Sequence[Recording], split: Split, window: int) -> Parts:
        """Leaves out what is shorter than a window."""
        usable = [recording for recording in recordings if len(recording) >= window]
        for short in (recording for recording in recordings if len(recording) < window):
            window_s = window / short.fs_hz
            problem = f"{short.name} is too short: {short.seconds:.3g} s, and a window is {window_s:.3g} s."
            if all(recording.label != short.label for recording in usable):
                raise InputError(f"{problem} Record class {short.label!r} for longer, or lower data.window.")
            log.warning("%s It is left out.", problem)
        return split(usable, window)


def _corrected(recording: Recording, fs_hz: float, rpm: float | None) -> Recording:
    """At the rate and speed that were settled on. A tachometer's speed follows from the rate alone."""
    faster = fs_hz / recording.fs_hz
    if recording.speed and recording.rpm:
        rpm = rpm if recording.rpm_error else recording.rpm * faster
        recording = replace(
            recording, speed=replace(recording.speed, seconds=recording.speed.seconds / faster)
        )
    return replace(recording.at_rpm(rpm), fs_hz=fs_hz)


def _from_subfolders(root: Path) -> list[Entry]:
    found = {path: may_hold_signal(path) for path in visible_files(root)}
    files = [path for path in found if found[path]]
    _warn_unused([path for path in found if not found[path]], "taken for no recordings")
    entries = [Entry(path, label=path.relative_to(root).parts[0]) for path in files if path.parent != root]
    if not entries:
        raise InputError(
            f"{root} has no recordings in subfolders, and no manifest.csv. Put each class's files in a "
            "subfolder named for it (normal, inner, outer...), or list them in a manifest with path,label."
        )
    _warn_unused([path for path in files if path.parent == root], "in no class's subfolder")
    return entries


def _from_manifest(manifest: Path, encoding: str | None, skip_unlabelled: bool) -> list[Entry]:
    entries = read_manifest(manifest, encoding=encoding)
    named = {os.path.realpath(entry.path) for entry in (Entry(manifest), *entries)}
    unlisted = (path for path in visible_files(manifest.parent) if os.path.realpath(path) not in named)
    _warn_unused(list(filter(may_hold_signal, unlisted)), "not in the manifest")
    return [
        replace(entry, error=f"{manifest}, line {entry.line}: {flaw}") if (flaw := _flaw(entry)) else entry
        for entry in entries
        if entry.label or entry.error or not skip_unlabelled
    ]


def _flaw(entry: Entry) -> str | None:
    """What keeps a well-formed row from training."""
    if entry.error:
        return None
    if entry.label is None:
        return "no label. Give every file one, in a `label` column, or set data.skip_unlabelled=true."
    if entry.rpm == 0:
        return "the machine is stopped (0 rpm). Delete the row."
    if not os.path.isfile(entry.path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        return (
            f"there is no file {entry.path}. Paths start from the manifest's folder. If it looks garbled, "
            "give data.encoding."
        )
    return None


def _warn_unused(paths: list[Path], reason: str) -> None:
    if paths:
        log.warning("%d file(s) are %s and are left out, such as %s.", len(paths), reason, paths[0])


def _tidy(entries: list[Entry]) -> list[Entry]:
    """Lower-case labels, one name for the healthy class, and one spelling of each bearing and condition."""
    spellings: dict[tuple[str, str], str] = {}

    def first_spelling(key: str, name: str | None) -> str | None:
        return name and spellings.setdefault((key, name.casefold()), name)

    labels = [" ".join(str(entry.label).lower().split()) for entry in entries]
    return [
        replace(
            entry,
            label=NORMAL if _HEALTHY.fullmatch(label) else label,
            bearing_id=first_spelling("bearing", entry.bearing_id),
            condition=first_spelling("condition", entry.condition),
        )
        for entry, label in zip(entries, labels, strict=True)
    ]


def _source(entry: Entry, root: Path) -> str:
    path, root = (Path(os.path.normpath(own)) for own in (entry.path, root))
    return path.as_posix().removeprefix(f"{root.as_posix()}/")


def _settle(
    key: str, stated: float | None, rows: list[float | None], own: list[float | None]
) -> list[float | None]:
    """Each file's rate or speed, from the manifest, the one value `stated` for all, or the file itself.

    One value can correct files that all say the same. Where they differ it cannot be right for all of
    them, so it only fills in for those that say nothing.
    """
    said = [value for value, row in zip(own, rows, strict=True) if row is None]
    known = [value for value in said if value is not None]
    corrects = stated is not None and len(known) == len(said) and all(same_rate(v, known[0]) for v in known)
    if stated is not None and (other := [value for value in known if not same_rate(value, stated)]):
        action = "replaces it" if corrects else "is used only for files that state none"
        log.warning(
            "%d file(s) state another %s, such as %g. data.%s=%g %s.",
            len(other),
            key,
            other[0],
            key,
            stated,
            action,
        )
    elif stated is not None and not said:
        log.warning("data.%s is not used, since the manifest gives it for every file.", key)
    return [row or (stated if corrects else value or stated) for row, value in zip(rows, own, strict=True)]
