"""WAV and FLAC. Integer samples are scaled to a full range of -1 to 1."""

import mmap
import os
import re
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from fd.data.readers.channel import UNCLOSED, Channel, check_size, note, truncated

_UNKNOWN_SIZES = {0x7FFFFFFF, 0xFFFFFFFF}  # what a recorder writes that cannot go back to its header


def read(path: Path, _: object) -> list[Channel]:
    info = soundfile.info(_mended(path) or path)
    check_size(info.frames, info.channels)
    fs_hz = float(info.samplerate)
    # libsndfile reads whatever part is there, and mentions the shortfall only in its log.
    sizes = re.search(r"(?m)^ *(?:data|riff|Riff size) : (\d+) \(should be (\d+)\)", info.extra_info)
    if sizes and int(sizes[2]) < int(sizes[1]) and int(sizes[1]) not in _UNKNOWN_SIZES:
        raise truncated(f"after {info.duration:.3g} s, at {sizes[2]} of {sizes[1]} bytes")

    def samples(index: int, start: int, stop: int) -> np.ndarray:
        return soundfile.read(_mended(path) or path, start=start, stop=stop, always_2d=True)[0][:, index]

    return [Channel("", info.frames, partial(samples, i), fs_hz=fs_hz) for i in range(info.channels)]


def _mended(path: Path) -> mmap.mmap | None:
    """If samples go on beyond the size in the header, a view of the file in which that size is right."""
    with path.open("rb") as file:
        is_riff, name, size, start = file.read(12).startswith(b"RIFF"), b"", 0, 0
        while is_riff and name != b"data" and len(header := file.read(8)) == 8:
            name, size, start = header[:4], int.from_bytes(header[4:], "little"), file.tell()
            file.seek(size + size % 2, os.SEEK_CUR)
        after, rest = file.read(4096), path.stat().st_size - start
        chunk = re.match(rb"\0?[\w ]{4}", after) and int.from_bytes(after[4:8], "little") <= rest - size
        if len(after) < 8 or name != b"data" or (size and (chunk or re.match(rb"ID3|TAG|\0*\Z", after))):
            return None
        view = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    view[start - 4 : start] = min(rest, 0xFFFFFFFF).to_bytes(4, "little")
    note(UNCLOSED)
    return view
