"""Works out, from the first lines of a table, where its numbers start and how they are written."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high

import numpy as np

from fd.data.readers import names, text
from fd.data.readers.channel import check_size
from fd.data.readers.clock import counts
from fd.errors import InputError

_DELIMITERS = ("\t", ";", "|", ",", text.SPACES)  # on a tie the first wins, as in `0,1;0,2`
_ONE_COLUMN = "\t"
_SAMPLE_ROWS = 120
_TITLE_NUMBER_ROWS = 3  # so few rows of numbers above a header are settings, not samples
_VALUES = ("number", "stamp")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    decimal: str
    group: str  # the mark that separates thousands, if any may
    start: int  # the number of lines above the first sample
    kinds: dict[int, str]  # `number` or `stamp`, for each column that holds values
    required: list[int]  # the columns that have a value in most rows
    headers: dict[int, tuple[str, str | None]]  # name and unit
    width: int  # cells in a row; a number beyond them shows that the row is damaged
    title: list[str]  # the lines above the column names


def find_layout(source: str, lines: Sequence[str], first: int = 0) -> Layout:
    """The layout of a table that begins with `lines` and has no samples in the `first` of them."""
    sample = [line for line in lines[first:] if re.search(r"\d", line) and not is_comment(line)]
    # The later lines are past any title; a short file's last ones may be a footer, which is outvoted.
    sample = sample[len(sample) // 2 :] if len(sample) > _SAMPLE_ROWS else sample
    sample = sample[:: 1 + len(sample) // _SAMPLE_ROWS]
    delimiter = max(_DELIMITERS, key=lambda delimiter: _score(source, sample, delimiter))
    if delimiter == "," and _commas_are_decimal(source, lines[first:], sample):
        delimiter = _ONE_COLUMN
    kinds, required = _columns([text.split(line, delimiter) for line in sample])
    start = _start(lines, first, delimiter, {column: kinds[column] for column in required})
    if start is None:
        raise InputError(
            f"{source}: no table of numbers was found in its first {len(lines)} lines. Export the waveform "
            "with one sample per row, or move the file away if it is no recording."
        )
    body = [line for line in lines[start:] if line.strip() and not is_comment(line)]
    rows = [
        text.split(line, delimiter)
        for line in body[:_SAMPLE_ROWS] + body[_SAMPLE_ROWS :: 1 + len(body) // 99]
    ]
    # A channel that stops early, or a speed given once, shows only in the first rows.
    kinds = dict(sorted((_columns(rows[:1])[0] | _columns(rows)[0] | kinds).items()))
    decimal, group = _marks(source, rows, kinds)
    headers, title = _headers(lines[:start], delimiter, kinds, rows[0])
    above = [len(text.split(line, delimiter)) for line in lines[:start] if line not in title]
    width = max(median_high(map(len, rows)), max(kinds) + 1, *above)
    return Layout(delimiter, decimal, group, start, kinds, required, headers, width, title)


def is_comment(line: str) -> bool:
    return bool(re.match(r'\ufeff?"?\s*(#(?![A-Z/0]+[!?]|N/A)|//|%)', line))


def _score(source: str, lines: Sequence[str], delimiter: str) -> int:
    """How many values a typical line holds when cut at this delimiter."""
    rows = [text.split(line, delimiter) for line in lines]
    check_size(source, columns=median_high([len(row) for row in rows] or [0]))
    return median_high([sum(text.kind(cell) in _VALUES for cell in row) for row in rows] or [0])


def _commas_are_decimal(source: str, lines: Sequence[str], sample: Sequence[str]) -> bool:
    """`0,25` is one number or two. Only a header, or how the digits are written, can tell."""
    whole = [line.strip() for line in sample if re.fullmatch(r"\s*[-+−,\d]+([eE][-+]?\d+)?\s*", line)]
    if len(whole) <= len(sample) / 2:
        return False
    fractions = any(re.search(r"(^|,)[-−]0,|(^|,)[-−]?(0|[1-9]\d*),0\d", line) for line in whole)
    if median_high([line.count(",") for line in whole]) == 1:
        if fractions:
            return True
        if any(text.kind(line) != "number" for line in whole) or _two_names(lines):
            return False
        if counts(np.array([text.number(line.split(",")[0]) for line in whole], float)):
            return False
    elif not fractions:
        return False
    raise InputError(
        f"{source}: in a line such as {whole[0]!r}, a comma may separate columns or decimals. Export it "
        "with decimal points or semicolons, or add a header line that names each column."
    )


def _two_names(lines: Sequence[str]) -> bool:
    headers = ([text.kind(cell) for cell in text.split(line, ",")] for line in lines[:_SAMPLE_ROWS])
    return any(kinds in (["text", "text"], ["blank", "text"]) for kinds in headers)


def _columns(rows: Sequence[list[str]]) -> tuple[dict[int, str], list[int]]:
    """The kind of each column of values, and which of them are filled in most rows."""
    found = [[text.kind(cell) for cell in row] for row in rows]
    kinds, required = {}, []
    for column in range(max(map(len, found), default=0)):
        tally = Counter(row[column] for row in found if column < len(row))
        kind = max(_VALUES, key=tally.__getitem__)
        if tally[kind] > len(rows) / 2:
            required.append(column)
        if tally[kind] + tally["missing"] > max(tally["text"], len(rows) / 10):
            kinds[column] = kind
    return kinds, required


def _start(lines: Sequence[str], first: int, delimiter: str, required: dict[int, str]) -> int | None:
    """The first line of samples. Damaged rows count as samples, so that they get reported."""
    start, earliest, full_rows = None, None, 0
    for index in range(first, len(lines) if required else 0):
        cells = text.split(lines[index], delimiter)
        if not any(cells) or is_comment(lines[index]):
            continue
        if start is None and _numbers_columns(cells, lines[index + 1 : index + 4]):
            continue
        found = [text.kind(cells[column]) if column < len(cells) else None for column in required]
        if found == list(required.values()):
            start = index if start is None else start
            earliest = start if earliest is None else earliest
            if (full_rows := full_rows + 1) > _TITLE_NUMBER_ROWS:
                return start
        elif None in found or ("text" in found and (_is_word(cells[0]) or not set(found) & set(_VALUES))):
            if not full_rows or set(found) == {"text"}:
                start, full_rows = None, 0
        elif start is None and any(cell.strip("-") for cell in cells) and set(found) != {"blank"}:
            start = index
    return earliest


def _is_word(cell: str) -> bool:
    return text.kind(cell) == "text" and not re.search(r"\d[.,:]\d", names.plain(cell))


def _numbers_columns(cells: list[str], following: Sequence[str]) -> bool:
    """Whether the row is the `0,1,2` that pandas writes above unnamed columns."""
    labels = cells[1:] if cells[0] == "" else cells
    counting = any(labels == [str(first + n) for n in range(len(labels))] for first in (0, 1))
    return len(cells) > 1 and counting and (cells[0] == "" or all("." in line for line in following))


def _marks(source: str, rows: Sequence[list[str]], kinds: dict[int, str]) -> tuple[str, str]:
    """The decimal mark and the thousands mark."""
    columns = [[row[column] for row in rows if column < len(row)] for column in kinds]
    proven = text.decimal_marks(cell for column in columns for cell in column)
    if proven:
        return {".": (".", ","), ",": (",", ".")}[proven.pop()] if len(proven) == 1 else (".", "")
    decimal = "."
    for column in columns:
        if unsure := next(filter(text.could_group, column), None):
            if any(re.fullmatch(r"[-+−]?\d{3}", cell) for cell in column):
                raise InputError(
                    f"{source}: {unsure!r} may have decimals or a thousands separator. "
                    "Export it without thousands separators."
                )
            decimal = unsure[-4]
    return decimal, ""


def _headers(
    lines: Sequence[str], delimiter: str, kinds: dict[int, str], first_row: list[str]
) -> tuple[dict[int, tuple[str, str | None]], list[str]]:
    """Each column's name and unit, from the rows nearest above the numbers, and the other lines."""
    labels: dict[int, str] = {}
    units: dict[int, str] = {}
    title = []
    for line in reversed([line for line in lines if re.search(r"\w", line)]):
        cells = _header_cells(line, delimiter, len(first_row))
        if len(cells) == len(first_row) - 1 and first_row[0] == "1":
            cells.insert(0, "")  # R names no column for its row numbers
        bare = [cell.strip("()[]（）- ") for cell in cells]
        named = sum(bool(bare[column]) for column in kinds if column < len(bare))
        if labels or not named or _is_setting(line, cells):
            title.append(line)
        elif not units and _are_units(cells, list(filter(None, bare))):
            units = dict(enumerate(bare))
        elif named + (cells[0] == "") > len(kinds) / 2:
            labels = {column: cell for column, cell in enumerate(cells) if text.kind(cell) != "number"}
        else:
            title.append(line)
    headers = {}
    for column, kind in kinds.items():
        name, unit = names.split_unit(labels.get(column, ""))
        headers[column] = (name, "s" if kind == "stamp" else units.get(column) or unit)
    return headers, title


def _are_units(cells: list[str], filled: list[str]) -> bool:
    bracketed = all(re.fullmatch(r"[(\[（].*[)\]）]|-?", cell) for cell in cells)
    return bracketed or sum(map(names.is_unit, filled)) > len(filled) / 2


def _is_setting(line: str, cells: list[str]) -> bool:
    """Whether the row is like `Rate,12000` or `Date,2024-03-14`, and so names no columns."""
    values = any(re.fullmatch(r"[-+]?\d[\d.,:/ -]*", cell) for cell in cells[1:])
    numbered = _numbers_columns(["", *cells[1:]], [])
    return (values and not numbered) or cells[0].endswith(":") or bool(names.stated_in_title([line]))


def _header_cells(line: str, delimiter: str, width: int) -> list[str]:
    line = re.sub(r"^\ufeff?\s*(#|%|//)(?![,;\t]) *", "", line)
    if delimiter != text.SPACES:
        return text.split(line, delimiter)
    # Names may hold spaces too: take the way of cutting them that gives one per column.
    options = (
        text.split(line, delimiter),
        re.split(r"\s+(?![\s(\[])", line.strip()),
        re.split(r"\s{2,}|\t|,", line.strip()),
    )
    return next((cells for cells in options if len(cells) == width), [])
