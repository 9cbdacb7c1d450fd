"""Named arrays as channels: what MAT, NPZ, NPY and Parquet files have in common."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from fd.data.readers import names
from fd.data.readers.channel import BLOCK, Channel, Spool, check_size
from fd.data.readers.columns import signals
from fd.errors import InputError

_MIN_SAMPLES = 256  # beside a longer array, a shorter one holds settings


def from_variables(path: Path, variables: dict[str, np.ndarray]) -> list[Channel]:
    """Long arrays are the signals, and single numbers may give their rate and speed. Empties `variables`."""
    scalars = {
        name: float(value.item())
        for name, value in variables.items()
        if value.size == 1 and value.dtype.kind in "fiu" and value.item() > 0
    }
    enough = max(
        2, min(_MIN_SAMPLES, max((max(value.shape, default=0) for value in variables.values()), default=0))
    )
    columns = []
    for name in list(variables):
        array = variables.pop(name)
        if max(array.shape, default=0) < enough:
            continue
        facts = _facts(scalars, name)
        for column in array_columns(path, name, partial(np.asarray, array)):
            read = column.read
            if column.length > BLOCK:  # frees the array, which is often float64, before it is converted
                read = Spool()
                read.append(column.read(0, column.length))
            columns.append(replace(column, read=read, fs_hz=facts.get("fs_hz"), rpm=facts.get("rpm")))
    return signals(columns)


def array_columns(path: Path, name: str, load: Callable[[], np.ndarray]) -> list[Channel]:
    """A vector, each field of a record array, or each column of a matrix whose longer side is time."""
    array = load().squeeze()
    if array.dtype.names:
        fields = ((field, partial(lambda field: load()[field], field)) for field in array.dtype.names)
        return [column for field, part in fields for column in array_columns(path, field, part)]
    if array.dtype.kind not in "fiuMm" or not array.size or not array.ndim:
        return []
    if array.ndim > 2:
        raise InputError(
            f"{path}: {name or 'the array'} has shape {array.shape}. Save it as (samples, channels)."
        )
    count, length = (1, array.size) if array.ndim == 1 else sorted(array.shape)
    check_size(path, length, count)

    def read(index: int, start: int, stop: int) -> np.ndarray:
        matrix = np.atleast_2d(load().squeeze())
        values = matrix[:, index] if len(matrix) == length else matrix[index]
        return as_numbers(values[start:stop], values[0])

    name, unit = names.split_unit(name)
    unit = "s" if array.dtype.kind in "Mm" else unit
    labels = [f"{name}[{index}]" if name and count > 1 else name for index in range(count)]
    return [Channel(str(path), label, length, partial(read, i), unit=unit) for i, label in enumerate(labels)]


def as_numbers(values: np.ndarray, first: np.generic) -> np.ndarray:
    """Timestamps become seconds since `first`, which keeps all their digits."""
    return (values - first) / np.timedelta64(1, "s") if values.dtype.kind in "Mm" else values


def _facts(scalars: dict[str, float], variable: str) -> dict[str, float]:
    """The rate and speed for a variable. Numbers in its own struct win over those elsewhere."""
    struct = variable.rpartition(".")[0]
    own: list[dict[str, float]] = []
    others: list[dict[str, float]] = []
    for name, value in scalars.items():
        parent, _, leaf = name.rpartition(".")
        if leaf == "rate":  # the shaft's in Hz where MFPT's `sr` stands beside it
            beside_sr = f"{name.removesuffix(leaf)}sr" in scalars
            leaf = "speed_hz" if beside_sr else "fs" if value > 1 / names.LONGEST_BARE_STEP else leaf
        (own if parent == struct else others).append(names.stated(*names.split_unit(leaf), value))
    return names.agreed(others) | names.agreed(own)
