"""A NumPy archive of named arrays."""

import zipfile
from pathlib import Path

import numpy as np

from fd.data.readers.arrays import from_variables
from fd.data.readers.channel import MAX_SAMPLES, Channel
from fd.errors import InputError


def read(path: Path) -> list[Channel]:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > 8 * MAX_SAMPLES:
            raise InputError(f"{path}: unpacked, it is over the limit of 8 GB. Save it in shorter pieces.")
    with np.load(path, allow_pickle=False) as arrays:
        return from_variables(path, dict(arrays))
