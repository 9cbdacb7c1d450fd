"""Reads signal files, for training and diagnosis alike. Each format's library is imported on first use."""

import os
import pkgutil
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fd.data.readers.channel import NOTES, Channel, describe, reading, select, with_tacho
from fd.data.readers.text import UNSTATED, Layout
from fd.errors import InputError
from fd.plugins import plugin_reader
from fd.signals.recording import Recording

# The function, its suffixes, and the largest file in GB, which is less where the library loads it whole.
_FORMATS = (
    ("wav:read", ".wav .wave .flac", 32),
    ("labview:read_tdms", ".tdms", 32),
    ("labview:read_lvm", ".lvm", 32),
    ("mat:read", ".mat", 4),
    ("uff:read", ".uff .unv .uf .ufb", 4),
    ("excel:read", ".xlsx .xlsm .xlsb .xls .ods", 0.25),
    ("arrays:read_npy", ".npy", 32),
    ("arrays:read_parquet", ".parquet .pq", 32),
    ("arrays:read_npz", ".npz", 4),
    ("arrays:read_hdf5", ".h5 .hdf5 .hdf", 4),
    ("arrays:read_json", ".json .jsonl", 0.25),
)
_READERS = {suffix: (function, gb) for function, suffixes, gb in _FORMATS for suffix in suffixes.split()}
_NO_SIGNAL = re.compile(
    r"(?i)^manifest\b.*\.(csv|tsv|txt|xlsx?|ods)$|\.(md|html?|ya?ml|toml|xml|ini|db|py|m|ipynb|pdf|docx?|pptx?"
    r"|png|jpe?g|gif|bmp|svg|zip|rar|7z|gz|lnk|bak|tmp|part|tdms_index|safetensors|onnx)$"
)
_PERHAPS_PROSE = re.compile(r"(?i)^(readme|licen[cs]e|notes?)\b([^.]*|.*\.(txt|csv|rst|rtf|log))$|\.jsonl?$")
Reader = Callable[[Path], list[Channel]]


def read_channels(
    path: Path | str,
    channel: str | int | Sequence[str | int] | None = None,
    tacho: str | None = None,
    reader: Reader | None = None,
    layout: Layout = UNSTATED,
) -> list[Channel]:
    """The file's signals, or those that `channel` names. `tacho` is `CHANNEL` or `CHANNEL:PULSES`."""
    path = Path(path)
    read, limit_gb = _READERS.get(path.suffix.lower(), ("table:read", 32))
    reader = reader or plugin_reader(path.suffix)
    NOTES.set(notes := list[str]())
    with reading(path):
        if not path.is_file():
            raise InputError("there is no such file. Check the path.")
        if not (size := path.stat().st_size):
            raise InputError("the file is empty. Export it again.")
        if size > limit_gb * 1e9:
            raise InputError(f"{size / 1e9:.2f} GB is over this format's limit of {limit_gb} GB. Divide it.")
        channels = [*reader(path)] if reader else pkgutil.resolve_name(f"{__name__}.{read}")(path, layout)
        if not channels:
            raise InputError(" ".join(["no signal was found. Export the vibration's waveform.", *notes[:3]]))
        given, told = [each.name for each in channels], tuple(dict.fromkeys(notes))
        for index, each in enumerate(channels):
            name = f"{each.name} #{index}" if given.count(each.name) > 1 else each.name
            own = name if each.name else str(index)
            channels[index] = replace(each, name=own, index=index, source=str(path), notes=told)
        channels = channels if tacho is None else with_tacho(channels, tacho)
        wanted = [channel] if isinstance(channel, str | int) else channel
        return channels if wanted is None else [select(channels, each) for each in wanted]


def read_channel(path: Path | str, channel: str | int | None = None, **options: Any) -> Channel:
    """The one channel meant. A file with several needs `channel`."""
    first, *others = channels = read_channels(path, channel, **options)
    if others:
        raise InputError(
            f"{path} has {len(channels)} channels: {describe(channels)}. Choose one by name or number, "
            "with data.channel or the manifest's channel column, or several, as in data.channel=[0,1]."
        )
    return first


def read_recording(
    path: Path | str, fs_hz: float | None = None, channel: str | int | None = None
) -> Recording:
    chosen = read_channel(path, channel)
    return replace(chosen.recording(fs_hz), source=str(Path(path).resolve()), channels=(chosen.name,))


def visible_files(folder: Path) -> Iterator[Path]:
    """At any depth, in natural order."""
    for path in sorted(folder.glob("*"), key=lambda path: natural_order(path.name)):
        loops = path.is_symlink() and os.path.realpath(path) in map(os.path.realpath, path.parents)
        if not (loops or path.name.startswith((".", "~$", "__MACOSX"))):
            yield from visible_files(path) if path.is_dir() else [path]


def may_hold_signal(path: Path) -> bool:
    """By its name; for notes and JSON, by whether it is largely digits, and has few keys, unlike results."""
    if _PERHAPS_PROSE.search(path.name):
        with suppress(OSError), path.open("rb") as file:
            start = b"".join(file.read(1 << 16).split())
            digits, keys = re.findall(rb"\d", start), set(re.findall(rb'"\w+":', start))
            return len(digits) > max(1000, len(start) / 4) and len(keys) < 40
    return not _NO_SIGNAL.search(path.name)


def signal_files(folder: Path) -> list[Path]:
    return list(filter(may_hold_signal, visible_files(folder)))


def natural_order(name: str) -> str:
    """A sort key that puts `run2` before `run10`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(24), name.casefold())
