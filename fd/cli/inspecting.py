"""`diagnose.py --show-layout`: prints how files are read, as options that can be edited and given back."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from fd.data.readers import Channel, read_channels, signal_files
from fd.data.readers.text import Layout
from fd.errors import InputError


def show_layouts(paths: Sequence[Path], stated: Layout) -> bool:
    """Whether every file could be read."""
    # The reader logs a layout as soon as it has one, so it is shown for a file that is then refused too.
    log, handler = logging.getLogger("fd.data.readers.table"), logging.StreamHandler(sys.stdout)
    handler.setFormatter(logging.Formatter("  Layout: %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    try:
        files = [file for path in paths for file in (signal_files(path) if path.is_dir() else [path])]
        return all([_show(file, stated) for file in files])  # noqa: C419 (a bad file does not stop the rest)
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


def _show(file: Path, stated: Layout) -> bool:
    print(file, flush=True)
    try:
        channels = read_channels(file, layout=stated)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return False
    for channel in channels:
        print(f"  Channel {channel.index}: {_describe(channel)}")
    for note in dict.fromkeys(note for channel in channels for note in channel.notes):
        print(f"  Note: {note}")
    return True


def _describe(channel: Channel) -> str:
    parts = (
        f"{channel.name} ({channel.unit})" if channel.unit else channel.name,
        f"{channel.length} samples",
        f"{channel.fs_hz:g} Hz" if channel.fs_hz else channel.no_rate,
        f"{channel.rpm:g} rpm" if channel.rpm is not None else None,
    )
    return ", ".join(filter(None, parts))
