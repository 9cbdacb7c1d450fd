"""CSV, TSV and other text tables, which Arrow parses block by block."""

import csv
import io
import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise, zip_longest
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from fd.data.readers import names, text
from fd.data.readers.channel import Channel, Spool, check_size, note, truncated
from fd.data.readers.columns import signals
from fd.data.readers.layout import find_layout
from fd.data.readers.text import MARKS, Layout
from fd.errors import InputError

_REMARK = re.compile(r'(?i)"?\s*(#(?![a-z/0]+[!?]|n/a)|//|%|(total|sum|mean|average|合计)[":]*[\t,;|])')
_HEAD_CHARACTERS, _BLOCK_CHARACTERS = 1 << 17, 1 << 18
_MAX_LINE = 1 << 16
Asides = list[tuple[int, int, list[str]]]  # lines that are no samples: the rows above, its number, its cells


def read(path: Path, stated: Layout) -> list[Channel]:
    with text.open_text(path, stated.encoding) as file:
        return read_table(file, replace(stated, encoding=file.encoding))


def read_table(file: TextIO, stated: Layout) -> list[Channel]:
    columns, asides = parse(file, stated, _REMARK)
    if skipped := [f"line {number}, {' '.join(cells)[:60]!r}" for row, number, cells in asides if row]:
        note(f"{len(skipped)} line(s) hold no samples and are not used, from {skipped[0]}.")
    return signals(list(columns.values()))


def parse(file: TextIO, stated: Layout, aside: re.Pattern[str]) -> tuple[dict[int, Channel], Asides]:
    """The columns by their place, and the lines that are no samples. What is no value becomes NaN."""
    lines = re.findall(r".*\n|.+", _whole_lines(file, _HEAD_CHARACTERS))
    layout, kinds = find_layout(lines, stated, aside)
    logging.getLogger(__name__).debug("%s", layout)
    delimiter, decimal = MARKS[layout.delimiter or ""], MARKS.get(layout.decimal or "")
    headers, start, count = layout.columns or (), (layout.first_line or 1) - 1, 0
    title = [text.split(line, delimiter) for line in lines[:start]]
    # Beside the columns' names, a setting's name may stand above its value.
    stacked = (list(zip(*rows, strict=False))[len(kinds.rstrip("-")) :] for rows in pairwise(title))
    facts = names.stated_in_title(lines[:start] + [": ".join(own) for row in stacked for own in row], decimal)
    asides = [(0, number, cells) for number, cells in enumerate(title, 1)]
    spools, places = {column: Spool() for column, kind in enumerate(kinds) if kind != "-"}, []
    for raw in chain(["".join(lines[start:])], iter(lambda: _whole_lines(file, _BLOCK_CHARACTERS), "")):
        block = text.tidy(raw, delimiter)
        height = 1 + int(np.count_nonzero(np.frombuffer(raw.encode(), np.uint8)[:-1] == ord("\n")))
        values = _values(block, kinds, delimiter, decimal or ".")
        numbers: Sequence[int] = range(1, height + 1)
        holes = (len(own) != height or (kinds[c] != "o" and np.isnan(own).any()) for c, own in values.items())
        if any(holes) or aside.match(block[-999:].rstrip().rpartition("\n")[2]):  # a total may be a full row
            block, numbers, others = _regular(block, kinds, delimiter, decimal, aside)
            asides += [(count + row, start + number, cells) for row, number, cells in others]
            values = _values(block, kinds, "\t", ".")
        for column, spool in spools.items():
            spool.append(values[column])
        places.append((count, start, numbers))
        start, count = start + height, count + len(numbers)
        check_size(count)
    for row, number, cells in asides:
        if row < count and cells not in title and not aside.match(line := delimiter.join(cells)):
            raise InputError(f"line {number}, {line[:60]!r}, is no sample. Delete it, or give --first-line.")

    def place(row: int) -> str:
        return next(f"line {at + own[row - first]}" for first, at, own in reversed(places) if first <= row)

    columns = {}
    for c, spool in spools.items():
        name, unit = names.split_unit(headers[c])
        columns[c] = Channel(name, count, spool, "s" if kinds[c] == "s" else unit, place=place, **facts)
    return columns, asides


def _regular(
    block: str, kinds: str, delimiter: str, decimal: str | None, aside: re.Pattern[str]
) -> tuple[str, list[int], Asides]:
    """The block as full rows of plain numbers between tabs, the line of each row, and the other lines."""
    rows, numbers, asides = list[str](), [], Asides()
    required = [column for column, kind in enumerate(kinds) if kind in "ns"]
    reader = csv.reader(io.StringIO(block), delimiter=delimiter, skipinitialspace=True)
    for written in reader:
        line = delimiter.join(cells := [cell.strip() for cell in written])
        if re.search(r"\n[-+.]?\d", line):
            raise InputError(f"a quotation mark in {line[:60]!r} is never closed. Remove it.")
        if not any(cells) and not (written == [""] and '""' in block):  # that is a lone column's empty cell
            continue
        pairs = zip_longest(kinds + "o", cells, fillvalue="")
        values = [text.stamp(cell) if kind == "s" else text.number(cell, decimal) for kind, cell in pairs]
        full = all(values[column] is not None for column in required)
        in_footer = bool(asides) and asides[-1][0] == len(rows)
        if aside.match(line) or (not full and (in_footer or _is_prose(cells[min(required) :] + cells))):
            asides.append((len(rows), reader.line_num, cells))
        elif not full and reader.line_num > block.count("\n"):
            raise truncated(f"in the middle of its last row, {line[:30]!r}")
        else:
            slipped = None not in values[len(kinds) - 1 :][:2]  # with a number too many, any may be misplaced
            plain = ("nan" if slipped or value is None else str(value) for value in values[: len(kinds)])
            rows.append("\t".join(plain))
            numbers.append(reader.line_num)
    return "\n".join(rows), numbers, asides


def _is_prose(cells: list[str]) -> bool:
    """Whether a row that lacks a value is a header or a footer, rather than a spoilt sample."""
    first = next(filter(None, cells), "")
    return "---" in first or (text.shape([first]) == "t" and bool(re.search(r"[^\W\d]{2}|[=*`]{3}", first)))


def _values(block: str, kinds: str, delimiter: str, decimal: str) -> dict[int, np.ndarray]:
    """The columns in use. They are empty unless the rows are of one length and their numbers plain."""
    types = {f"f{c}": "string" if kind == "s" else "float64" for c, kind in enumerate(kinds) if kind != "-"}
    convert = ConvertOptions(column_types=types, include_columns=list(types), decimal_point=decimal)
    options = ReadOptions(autogenerate_column_names=True, use_threads=False, block_size=1 << 26)
    try:
        found = read_csv(pa.py_buffer(block.encode()), options, ParseOptions(delimiter=delimiter), convert)
    except pa.ArrowException:
        return {int(name[1:]): np.empty(0) for name in types}
    return {int(name[1:]): _numbers(found[name].chunk(0)) for name in types}


def _numbers(cells: pa.Array) -> np.ndarray:
    """Timestamps become seconds since midnight, so the order of a date's parts does not matter."""
    if cells.type == pa.float64():  # `to_numpy` would import pandas
        return np.array(cells.to_pylist(), float) if cells.null_count else np.from_dlpack(cells)
    from pyarrow import compute

    parts = compute.extract_regex(compute.replace_substring(cells, ",", "."), text.STAMP).flatten()
    hours, minutes, seconds = (_numbers(compute.utf8_lpad(part, 1, "0").cast("f8")) for part in parts)
    return 3600 * hours + 60 * minutes + seconds


def _whole_lines(file: TextIO, characters: int) -> str:
    """One more if a quoted cell runs over the last."""
    block = file.read(characters) + (rest := file.readline(_MAX_LINE))
    if len(rest) == _MAX_LINE:
        raise InputError(f"a line is over {_MAX_LINE} characters long. Export one sample per row.")
    return block + file.readline(_MAX_LINE) if '"' in block and block.count('"') % 2 else block
