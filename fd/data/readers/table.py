"""CSV, TSV and other text tables, read block by block."""

import re
from bisect import bisect_right
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np

from fd.data.readers import names, text
from fd.data.readers.channel import Channel, Spool, check_size
from fd.data.readers.columns import signals
from fd.data.readers.layout import Layout, find_layout, is_comment
from fd.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

_HEAD_CHARACTERS = 1 << 17
_BLOCK_CHARACTERS = 1 << 22
_MAX_LINE = 1 << 16
_MAX_FOOTER_ROWS = 30


def read(path: Path) -> list[Channel]:
    with text.open_text(path) as file:
        return read_table(str(path), file)


def read_table(source: str, file: TextIO) -> list[Channel]:
    lines = head(source, file)
    return signals(Body(source, find_layout(source, lines), lines).columns(file))


def head(source: str, file: TextIO) -> list[str]:
    """The first lines, each with its line end."""
    return re.findall(r".*\n|.+", _whole_lines(source, file, _HEAD_CHARACTERS))


class Body:
    """Collects the rows of values, and remembers which line each came from."""

    def __init__(
        self, source: str, layout: Layout, head: list[str], skip: Callable[[str], object] = is_comment
    ) -> None:
        self._source, self._layout, self._skip = source, layout, skip
        self._first_block = "".join(head[layout.start :])
        self._header_rows = {tuple(text.split(line, layout.delimiter)) for line in head[: layout.start]}
        self._spools = {column: Spool() for column in layout.kinds}
        self._rows = 0
        self._line = layout.start + 1  # the number of the next line
        self._anchors = [(0, self._line)]  # (row, line) wherever lines were skipped
        self._footer: int | None = None  # the first row of text since the last full row of values
        self._in_quotes = False  # within a comment that runs over several lines

    def columns(self, file: TextIO) -> list[Channel]:
        block = self._first_block
        while block:
            # The last line is looked at on its own, as that is where a file is cut off.
            cut = block.rfind("\n") + 1
            for part in filter(None, (block[:cut], block[cut:])):
                values = self._regular(part)
                for column, spool in zip(values or self._irregular(part), self._spools.values(), strict=True):
                    spool.append(column)
            check_size(self._source, self._rows)
            block = _whole_lines(self._source, file, _BLOCK_CHARACTERS)
        if self._footer is not None and self._rows - self._footer <= _MAX_FOOTER_ROWS:
            self._rows = self._footer
        facts = names.stated_in_title(self._layout.title)
        return [
            Channel(
                self._source, name, self._rows, self._spools[column],
                unit=unit, fs_hz=facts.get("fs_hz"), rpm=facts.get("rpm"), place=self._place,
            )
            for column, (name, unit) in self._layout.headers.items()
        ]  # fmt: skip

    def _place(self, row: int) -> str:
        first_row, line = self._anchors[bisect_right(self._anchors, (row, np.inf)) - 1]
        return f"line {line + row - first_row}"

    def _regular(self, block: str) -> list[np.ndarray] | None:
        """The columns of a block that is nothing but full rows, which Arrow parses at full speed."""
        lines = block.count("\n")
        if lines < 1000:  # quicker than importing Arrow
            return None
        import pyarrow as pa
        from pyarrow import csv

        layout, delimiter = self._layout, self._layout.delimiter
        if delimiter == text.SPACES:
            block, delimiter = "\n".join(["\t".join(line.split()) for line in block.split("\n")]), "\t"
        types = {
            f"f{c}": pa.float64() if kind == "number" else pa.string() for c, kind in layout.kinds.items()
        }
        try:
            table = csv.read_csv(
                pa.py_buffer(block.encode()),
                csv.ReadOptions(autogenerate_column_names=True, use_threads=False, block_size=1 << 26),
                csv.ParseOptions(delimiter=delimiter),
                csv.ConvertOptions(
                    column_types=types, include_columns=list(types), decimal_point=layout.decimal
                ),
            )
            columns = [_numbers(column.combine_chunks()) for column in table.columns]
        except pa.ArrowException:
            return None
        required = [values for c, values in zip(layout.kinds, columns, strict=True) if c in layout.required]
        if len(table) != lines or any(np.isnan(values).any() for values in required):
            return None
        self._anchors.append((self._rows, self._line))
        self._rows, self._line, self._footer = self._rows + lines, self._line + lines, None
        return columns

    def _irregular(self, block: str) -> list[np.ndarray]:
        """The same for any block, line by line. What is no value becomes NaN and is reported later."""
        layout, rows = self._layout, []
        for number, line in enumerate(block.removesuffix("\n").split("\n"), self._line):
            self._line = number + 1
            cells = text.split(line, layout.delimiter)
            if not (any(cells) or line == '""') or self._skip(line):  # `""` is a lone column's empty cell
                continue
            values = {
                column: self._value(cells[column], kind) if column < len(cells) else None
                for column, kind in layout.kinds.items()
            }
            if layout.width - 1 in values and text.kind("".join(cells[layout.width :][:1])) == "number":
                values = dict.fromkeys(values)
            opens_or_closes = line.count('"') % 2 == 1
            if all(values[column] is not None for column in layout.required):
                self._footer, self._in_quotes = None, opens_or_closes
            elif self._in_quotes or tuple(cells) in self._header_rows:
                self._in_quotes &= not opens_or_closes
                continue
            elif self._footer is None and _starts_with_words(cells):
                self._footer = self._rows
            elif self._footer is None and not block.endswith("\n"):
                raise InputError(
                    f"{self._source}, line {number}: the file is truncated in the middle of a row. "
                    "Copy or export it again, or delete that line."
                )
            if number - self._rows != self._anchors[-1][1] - self._anchors[-1][0]:
                self._anchors.append((self._rows, number))
            rows.append(list(values.values()))
            self._rows += 1
        return list(np.array(rows, np.float64).reshape(len(rows), len(layout.kinds)).T)

    def _value(self, cell: str, kind: str) -> float | None:
        return text.number(cell, self._layout.group) if kind == "number" else text.time_of_day(cell)


def _starts_with_words(cells: list[str]) -> bool:
    first = next(filter(None, cells), "")
    return "---" in first or (text.kind(first) == "text" and bool(re.search(r"[^\W\d]{2}|[=*`]{3}", first)))


def _numbers(column: "pa.Array") -> np.ndarray:
    """An Arrow column of numbers, or of timestamps as seconds since midnight."""
    import pyarrow as pa

    if column.type == pa.float64() and not column.null_count:
        return np.from_dlpack(column)  # `to_numpy` would import pandas
    if column.type == pa.float64():
        return column.to_numpy(zero_copy_only=False)
    from pyarrow import compute

    hours, minutes, seconds = (
        _numbers(compute.utf8_lpad(compute.replace_substring(part, ",", "."), 1, "0").cast(pa.float64()))
        for part in compute.extract_regex(column, text.STAMP).flatten()
    )
    return 3600 * hours + 60 * minutes + seconds


def _whole_lines(source: str, file: TextIO, characters: int) -> str:
    block, rest = file.read(characters), file.readline(_MAX_LINE)
    if len(rest) == _MAX_LINE:
        raise InputError(
            f"{source}: a line is over {_MAX_LINE} characters long. Export one sample per row and one "
            "channel per column."
        )
    return block + rest
