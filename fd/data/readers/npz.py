"""A NumPy archive of named arrays."""

from pathlib import Path

import numpy as np

from fd.data.readers.arrays import from_variables
from fd.data.readers.channel import MAX_SAMPLES, Channel
from fd.errors import InputError


def read(path: Path) -> list[Channel]:
    with np.lib.npyio.NpzFile(path, allow_pickle=False) as archive:
        if sum(member.file_size for member in archive.zip.infolist()) > 8 * MAX_SAMPLES:
            raise InputError(f"{path}: unpacked, it is over the limit of 8 GB. Save it in shorter pieces.")
        return from_variables(path, dict(archive))
