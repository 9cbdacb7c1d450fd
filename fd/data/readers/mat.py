"""MATLAB files, versions 4 to 7.3."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fd.data.readers.arrays import from_variables
from fd.data.readers.channel import Channel, reading


def read(path: Path) -> list[Channel]:
    return from_variables(path, mat_variables(path))


def mat_variables(path: Path) -> dict[str, np.ndarray]:
    """The numeric variables, squeezed. A struct's fields are named `struct.field`."""
    from scipy.io.matlab import loadmat, matfile_version

    # The warnings are about MATLAB objects, which hold no plain signal.
    with reading(path), warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        if matfile_version(file)[0] < 2:
            contents = loadmat(file, simplify_cells=True)  # pymatreader would copy every array
        else:
            from pymatreader import read_mat

            contents = read_mat(path)
    return dict(_flatten("", {name: value for name, value in contents.items() if not name.startswith("__")}))


def _flatten(name: str, value: object) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(value, dict):
        for field, member in value.items():
            yield from _flatten(f"{name}.{field}" if name else field, member)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        for index, member in enumerate(value if isinstance(value, list) else value.ravel()):
            yield from _flatten(f"{name}[{index}]", member)
    elif isinstance(value, str) and value.strip().isdecimal():
        yield name, np.asarray(float(value))
    elif isinstance(value, np.ndarray | np.number | int | float) and np.asarray(value).dtype.kind in "fiu":
        yield name, np.asarray(value).squeeze()
