"""WAV and FLAC. Integer samples are scaled to a full range of -1 to 1."""

import mmap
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
        view = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    start = 12
    while view[:4] == b"RIFF" and start + 8 <= len(view):
        size = int.from_bytes(view[start + 4 : start + 8], "little")
        end = start + 8 + size + size % 2
        if view[start : start + 4] == b"data":
            after = view[end : end + 4096]
            chunk = (
                re.match(rb"\0?[\w ]{4}", after) and int.from_bytes(after[4:8], "little") <= len(view) - end
            )
            if len(after) < 8 or (size and (chunk or not any(after) or after[:3] in (b"ID3", b"TAG"))):
                return None
            view[start + 4 : start + 8] = min(len(view) - start - 8, 0xFFFFFFFF).to_bytes(4, "little")
            note(UNCLOSED)
            return view
        start = end
    return None
