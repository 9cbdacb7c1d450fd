"""WAV and FLAC. Integer samples are scaled to a full range of -1 to 1."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from fd.data.readers.channel import Channel, check_size
from fd.errors import InputError

_UNKNOWN_SIZES = {0x7FFFFFFF, 0xFFFFFFFF}  # what a recorder writes that cannot go back to its header


def read(path: Path) -> list[Channel]:
    info = soundfile.info(path)
    check_size(path, columns=info.channels)
    # libsndfile reads whatever part is there, and mentions the shortfall only in its log.
    sizes = re.search(r"^data : (\d+) \(should be (\d+)\)", info.extra_info, re.MULTILINE)
    if sizes and int(sizes[2]) < int(sizes[1]) and int(sizes[1]) not in _UNKNOWN_SIZES:
        raise InputError(
            f"{path}: the file is truncated after {info.duration:.3g} s, at {sizes[2]} of {sizes[1]} bytes. "
            "Copy or export it again."
        )

    def samples(index: int, start: int, stop: int) -> np.ndarray:
        return soundfile.read(path, start=start, stop=stop, always_2d=True)[0][:, index]

    return [
        Channel(
            str(path), str(index), info.frames, partial(samples, index), index, fs_hz=float(info.samplerate)
        )
        for index in range(info.channels)
    ]
