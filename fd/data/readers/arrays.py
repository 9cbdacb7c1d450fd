"""Files of named arrays (NumPy, HDF5, JSON, Parquet), and how such arrays become channels."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from fd.data.readers import names
from fd.data.readers.channel import BLOCK, Channel, Spool, check_size, note
from fd.data.readers.columns import signals
from fd.data.readers.text import Layout, open_text
from fd.errors import InputError

_MIN_SAMPLES = 256  # beside a longer array, a shorter one holds settings


def read_npy(path: Path, _: Layout) -> list[Channel]:
    # Mapped anew for each block, so that the pages already read do not stay in memory.
    return signals(_columns("", lambda: np.lib.format.open_memmap(path, mode="r")))


def read_npz(path: Path, _: Layout) -> list[Channel]:
    with ZipFile(path) as archive, np.load(path, allow_pickle=False) as arrays:
        check_size(sum(member.file_size for member in archive.infolist()) // 8)
        return from_variables(dict(flatten(dict(arrays))))


def read_hdf5(path: Path, _: Layout) -> list[Channel]:
    import h5py

    with h5py.File(path) as file:
        nodes = {"": file}
        file.visititems(lambda name, node: nodes.update({name.replace("/", "."): node}))
        datasets = {name: node for name, node in nodes.items() if isinstance(node, h5py.Dataset)}
        check_size(sum(dataset.size or 0 for dataset in datasets.values()))
        attributes = dict(flatten({name: dict(node.attrs) for name, node in nodes.items()}))
        return from_variables(attributes | dict(flatten({name: node[()] for name, node in datasets.items()})))


def read_json(path: Path, stated: Layout) -> list[Channel]:
    with open_text(path, stated.encoding) as file:
        values = re.sub(r"}\s*\n\s*{", "},{", file.read())  # a logger writes an object a line
    return from_variables(dict(flatten(json.loads(f"[{values}]"))))


def read_parquet(path: Path, _: Layout) -> list[Channel]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
        check_size(file.metadata.num_rows, len(file.schema_arrow))
        stated = [b": ".join(pair).decode("latin1") for pair in (file.metadata.metadata or {}).items()]
        columns = []
        for field in file.schema_arrow:
            if not re.match("u?int|halffloat|float|double|timestamp|duration", str(field.type)):
                note(f"Column {field.name} is not used: it holds {field.type}.")
                continue
            batches = file.iter_batches(BLOCK, columns=[field.name], use_threads=False)
            columns.append(streamed(field.name, (np.asarray(batch[0]) for batch in batches), stated))
    return signals(columns)


def flatten(value: Any, name: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """The arrays, numbers and strings in nested structs and lists, under names such as `run.axes[0].data`."""
    if isinstance(value, list) and len(value) >= _MIN_SAMPLES and isinstance(value[0], dict):
        value = {key: [row.get(key) for row in value] for key in value[0]}
    elif isinstance(value, list) and len(value) >= _MIN_SAMPLES:
        with suppress(ValueError, TypeError):  # members of unequal size stay apart
            value = np.array(value, str if isinstance(value[0], str) else float)
    if isinstance(value, dict):
        for field in (field for field in value if not field.startswith("__")):  # MATLAB's own records
            yield from flatten(value[field], f"{name}.{field}" if name else field)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        members = value if isinstance(value, list) else value.ravel()
        for index, member in enumerate(members):
            yield from flatten(member, f"{name}[{index}]" if len(members) > 1 else name)
    else:
        value = value.decode(errors="replace") if isinstance(value, bytes) else value
        is_number = isinstance(value, str) and value.strip().isdecimal()
        yield name, np.squeeze(float(value) if is_number else value)


def from_variables(variables: dict[str, np.ndarray]) -> list[Channel]:
    """Long arrays are the signals, and single values may describe them. Empties `variables`."""
    settings = {name: value.item() for name, value in variables.items() if value.size == 1}
    lengths = {name: max(value.shape) for name, value in variables.items() if value.size > 1}
    enough = min(_MIN_SAMPLES, max(lengths.values(), default=0))
    long = [name for name in lengths if lengths[name] >= enough and variables[name].dtype.kind in "fiuMmV"]
    columns = []
    for name in long:
        facts = _facts(settings, name, long)
        for column in _columns(facts.pop("name", name), partial(np.asarray, variables.pop(name))):
            if column.length > BLOCK:  # frees the array, which is often float64, before it is converted
                column = replace(column, read=streamed("", [column.read(0, column.length)], []).read)
            columns.append(replace(column, **facts))
    if unused := [name for name in lengths if name not in long]:
        note(f"Not used, as too short or not real numbers: {', '.join(unused[:10])}.")
    return signals(columns)


def _columns(name: str, load: Callable[[], np.ndarray]) -> list[Channel]:
    """A vector, each field of a record array, or each column of a matrix whose longer side is time."""
    array = load().squeeze()
    if array.dtype.names:
        fields = ((field, partial(lambda field: load()[field], field)) for field in array.dtype.names)
        return [column for field, part in fields for column in _columns(field, part)]
    if array.dtype.kind not in "fiuMm" or not array.size or not array.ndim:
        return []
    if array.ndim > 2:
        raise InputError(f"{name or 'the array'} has shape {array.shape}. Save it as (samples, channels).")
    count, length = (1, array.size) if array.ndim == 1 else sorted(array.shape)
    check_size(length, count)

    def read(index: int, start: int, stop: int) -> np.ndarray:
        matrix = np.atleast_2d(load().squeeze())
        values = matrix[:, index] if len(matrix) == length else matrix[index]
        return _as_numbers(values[start:stop], values[0])

    name, unit = names.split_unit(name)
    labels = [f"{name}[{index}]" if name and count > 1 else name for index in range(count)]
    unit = "s" if array.dtype.kind in "Mm" else unit
    return [Channel(label, length, partial(read, index), unit) for index, label in enumerate(labels)]


def streamed(header: str, chunks: Iterable[np.ndarray], properties: list[str]) -> Channel:
    """A column that its library gives in pieces, with the rate and speed that its properties state."""
    spool, length, first, (name, unit) = Spool(), 0, None, names.split_unit(header)
    for values in chunks:
        first, length = values[0] if first is None else first, length + len(values)
        unit = "s" if values.dtype.kind in "Mm" else unit
        spool.append(_as_numbers(values, first))
    return Channel(name, length, spool, unit, **names.stated_in_title(properties))


def _as_numbers(values: np.ndarray, first: np.generic) -> np.ndarray:
    """Timestamps become seconds since `first`, which keeps all their digits."""
    return (values - first) / np.timedelta64(1, "s") if values.dtype.kind in "Mm" else values


def _facts(settings: dict[str, Any], variable: str, long: list[str]) -> dict[str, Any]:
    """Its rate and speed, from the nearest struct that gives them; its name and unit, from its own."""
    facts: dict[str, Any] = {}
    for scope in ("", *(variable[: dot.end()] for dot in re.finditer(r"\.", variable)), f"{variable}."):
        statements, alone = [], sum(f"{name}.".startswith(scope) for name in long) == 1
        for path, value in settings.items():
            leaf = path.rpartition(".")[2] if path.startswith(scope) else ""
            if isinstance(value, int | float) and value > 0:
                if leaf == "rate":  # the shaft's in Hz where MFPT's `sr` stands beside it
                    beside_sr = f"{path.removesuffix(leaf)}sr" in settings
                    leaf = "speed_hz" if beside_sr else "fs" if value > 1 / names.LONGEST_BARE_STEP else leaf
                statements.append(names.stated(*names.split_unit(leaf), float(value)))
            elif alone and isinstance(value, str) and path == scope + leaf:
                if re.fullmatch(r"(?i)(amplitude|signal|y)?_?units?", leaf) and names.is_unit(value):
                    facts["unit"] = value
                elif leaf.lower() == "name" and re.search(r"(?i)\.(data|values|samples)$", variable):
                    facts["name"] = value
        facts |= names.agreed(statements)
    return facts
