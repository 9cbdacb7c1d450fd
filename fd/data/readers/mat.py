"""MATLAB files, versions 4 to 7.3."""

import warnings
from pathlib import Path

import numpy as np
from scipy.io.matlab import loadmat, matfile_version

from fd.data.readers.arrays import flatten, from_variables
from fd.data.readers.channel import Channel, reading


def read(path: Path, _: object) -> list[Channel]:
    return from_variables(_variables(path))


def mat_variables(path: Path) -> dict[str, np.ndarray]:
    """The numeric variables, squeezed. A struct's fields are named `struct.field`."""
    with reading(path):
        return {name: value for name, value in _variables(path).items() if value.dtype.kind in "fiu"}


def _variables(path: Path) -> dict[str, np.ndarray]:
    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # about MATLAB's objects
        if matfile_version(file)[0] < 2:
            return dict(flatten(loadmat(file, simplify_cells=True)))  # pymatreader would copy every array
        from pymatreader import read_mat

        return dict(flatten(read_mat(path)))
