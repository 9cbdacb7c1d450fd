"""Works out, from the first lines of a table, where its numbers start and how they are written."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import compress, groupby, islice, zip_longest

import numpy as np

from fd.data.readers import names, text
from fd.data.readers.channel import check_size, note
from fd.data.readers.clock import counts
from fd.data.readers.text import DELIMITERS, MARKS, Layout
from fd.errors import InputError

_ROWS = 60  # looked at from the start, and as many from further on
_SPOILT = re.compile(r"^(about|approx\.?|ca\.?)? ?[(<>~]?[-+]?\d+([.,]\d+)?[-)*?]?$")  # a number, not a name
_FILLER = re.compile(r'\W*$|[^-+.\d"][^"]*[^\t,;| ]"[^"]*$')  # a blank line, or the rest of a quoted cell
_BRACKETS = "()[]（）- "
Cells = tuple[str, ...]


def find_layout(lines: list[str], stated: Layout, aside: re.Pattern[str]) -> tuple[Layout, str]:
    """How the table that begins with `lines` is written, and the kind of each column.

    A kind is `n` for numbers, `s` for time stamps, `o` for occasional numbers, or `-` if it is not read.
    """
    numbered = islice(enumerate(lines, 1), (stated.first_line or 1) - 1, None)
    body = {n: line for n, line in numbered if not (_FILLER.match(line) or aside.match(line))}
    sample = list(body.values())[:: 1 + len(body) // _ROWS] or [""]
    name, shape = _commonest_row(sample, stated)
    if name == "comma" and not (stated.delimiter or stated.decimal) and _commas_are_decimal(body, sample):
        name, shape = "tab", "n"
    split = partial(text.split, delimiter=MARKS[name])
    start = stated.first_line or _start(body, split, shape)
    rows = [line for n, line in body.items() if n >= start]
    grid = list(map(split, rows[:_ROWS] + rows[_ROWS :: 1 + len(rows) // _ROWS]))
    columns = list(zip_longest(*grid, fillvalue=""))
    kinds = "".join(_kind(column, columns, shape) for column in range(len(columns)))
    if stated.columns and len(stated.columns) < len(kinds.rstrip("-")):
        raise InputError(f"it has {len(kinds)} columns, but --columns names {len(stated.columns)}.")
    headers = [*map(str, stated.columns or _header(lines[: start - 1], MARKS[name], kinds, grid[0]))]
    headers += [""] * (max(len(shape), len(kinds.rstrip("-"))) - len(headers))
    kinds = "".join("-" if own == "-" else kinds[c : c + 1] or "-" for c, own in enumerate(headers))
    if not re.search("[ns]", kinds):
        raise InputError("--columns leaves out every column of numbers.")
    if any(n < start and not re.search("[tb]", text.shape(split(line))) for n, line in body.items()):
        note(f"The numbers above line {start} are taken for a title.")
    for header, kind, cells in zip(headers, kinds, columns, strict=False):
        if header != "-":
            _check(header, kind, cells[:_ROWS], columns[0])
    decimal = stated.decimal or _decimal(list(compress(columns, (kind in "no" for kind in kinds))))
    return Layout(stated.encoding, name, decimal, start, headers), kinds


def _commonest_row(sample: list[str], stated: Layout) -> tuple[str, str]:
    """Its delimiter and shape. Each line votes, under each delimiter, with the values that it then holds."""
    choices = [stated.delimiter] if stated.delimiter else [own for own in DELIMITERS if own != stated.decimal]
    votes = Counter((own, text.shape(text.split(line, MARKS[own]))) for own in choices for line in sample)
    name, shape = max(votes, key=lambda vote: votes[vote] * (vote[1].count("n") + vote[1].count("s")))
    check_size(columns=len(shape))
    if not re.search("[ns]", shape):
        raise InputError(
            f"no table of numbers was found, only lines such as {sample[-1].strip()[:60]!r}. Export bare "
            "numbers without labels or units, give --delimiter, or move the file away if it is no recording."
        )
    return name, shape


def _commas_are_decimal(body: dict[int, str], sample: list[str]) -> bool:
    """`0,25` is one number or two. Only a header, or how the digits are written, can tell."""
    whole = [line.strip() for line in sample if re.fullmatch(r"\s*[-+−,\d]+([eE][-+]?\d+)?\s*", line)]
    if len(whole) <= len(sample) / 2:
        return False
    fractions = any(re.search(r"(^|,)[-−]0,|(^|,)[-−]?(0|[1-9]\d*),0\d", line) for line in whole)
    single = set(text.shape(whole)) == {"n"} and all(line.count(",") < 2 for line in whole)
    named = any(text.shape(text.split(line, ",")) in ("tt", "bt") for line in list(body.values())[:_ROWS])
    if not fractions and (named or not single or counts(np.array([text.number(line) for line in whole]))):
        return False
    if not (fractions and single):
        raise InputError(
            f"in a line such as {whole[0]!r}, a comma may separate columns or decimals. "
            "Say which with --delimiter comma or --decimal comma."
        )
    return True


def _start(body: dict[int, str], split: Callable[[str], list[str]], shape: str) -> int:
    """The first of several rows of samples. Damaged rows count as samples, so that they get reported."""
    required = [kind in "ns" for kind in shape]

    def is_row(number: int) -> bool:
        own = text.shape(_SPOILT.sub("0", cell) for cell in compress(split(body[number]), required))
        return len(own) == sum(required) and not re.match("t|[tbm]*t[tbm]*$", own)

    runs = []
    for run in (list(islice(numbers, 5)) for rows, numbers in groupby(body, is_row) if rows):
        first, *rest = (split(body[number]) for number in run)
        lone = first == ["0"] and len(rest) > 3 and all(re.search("[.,]", cells[0]) for cells in rest)
        runs.append(run[1:] if lone or _is_numbered(first) else run)
        if len(runs[-1]) > 3:  # fewer rows of numbers above a header are settings
            return runs[-1][0]
    return min((number for run in runs for number in run), default=min(body))


def _kind(column: int, columns: list[Cells], shape: str) -> str:
    """A channel that stops early, or a speed given now and then, is missing from the commonest row."""
    if shape[column : column + 1] in ("n", "s"):
        return shape[column]
    if column and text.shape(columns[column - 1][:1]) == "t" and shape[column - 1 : column] != "t":
        return "-"  # an oscilloscope writes names and values beside its first samples
    own = text.shape(columns[column])
    values = own.count("n") + own.count("m")
    return "o" if values > own.count("t") and (own[0] == "n" or values > len(own) / 10) else "-"


def _check(header: str, kind: str, cells: Cells, times: Cells) -> None:
    """Refuses a column that shows the table to be misread, and tells of one whose numbers are left out."""
    period, role = len(set(cells)), names.role(header)
    cycles = 1 < period < len(cells) / 6 and cells[period:] == cells[:-period] and all(cells)
    if cycles and (kind == "-" or role == "key" or times[0] == times[1] != times[period]):
        raise InputError(
            f"a column goes through {', '.join(cells[:period])} again and again, so the rows take turns "
            "between channels (long format). Export a column per channel; or, if not, put - in --columns."
        )
    digits = [cell for cell in cells if re.search(r"\d", cell) and kind == "-" and role != "label"]
    if len({cell for cell in digits if re.fullmatch(r"\D*\d+[.,]\d+\D*2?", cell)}) > len(cells) / 2:
        raise InputError(
            f"a column has text around its numbers, as in {digits[0]!r}. Export bare numbers, give "
            "--delimiter, or leave the column out with a - in --columns."
        )
    if digits and period > 1:
        note(f"Column {header or repr(digits[0])} is not used: few of its cells are numbers.")


def _decimal(columns: list[Cells]) -> str | None:
    """The decimal mark's name, or None if both occur."""
    marks = text.decimal_marks(cell for cells in columns for cell in cells)
    for cells in [] if marks else columns:
        if unsure := next(filter(text.EITHER_MARK.fullmatch, cells), None):
            if any(re.fullmatch(r"[-+−]?\d{3}", cell) for cell in cells):
                raise InputError(f"{unsure!r} may have decimals or thousands. Give the mark with --decimal.")
            marks.add(unsure[-4])
            note(f"The {unsure[-4]!r} in its numbers is taken for the decimal mark; if not, give --decimal.")
    return None if len(marks) > 1 else "comma" if "," in marks else "point"


def _header(lines: list[str], delimiter: str, kinds: str, row: list[str]) -> list[str]:
    """Each column's name, with any unit in brackets, from the nearest rows above the samples."""
    labels: list[str] = []
    units: list[str] = []
    used = [kind != "-" for kind in kinds.rstrip("-")]
    for cells in (_header_cells(line, delimiter, row) for line in reversed(lines) if re.search(r"\w", line)):
        if cells[1:] and cells[0].strip(";:").lower() in ("legend", "headers"):
            labels = [*[""] * len(used), *filter(None, cells[1:])][-len(used) :]  # time may be unnamed
        own = cells[: len(used)]
        filled = [name for cell in compress(own, used) if (name := cell.strip(_BRACKETS))]
        if labels or not filled or _is_setting(own):
            continue
        bracketed = all(re.fullmatch(r"[(\[（].*[)\]）]|-?", cell) for cell in own)
        if not units and (bracketed or sum(map(names.is_unit, filled)) > len(filled) / 2):
            units = [cell.strip(_BRACKETS) for cell in own]
        elif len(filled) + (own[0] == "") > sum(used) / 2:
            labels = ["" if text.shape([cell]) in "nm" else cell for cell in cells]
    pairs = zip_longest(labels, units, fillvalue="")
    return [f"{names.split_unit(name)[0]} ({unit})".strip() if unit else name for name, unit in pairs]


def _is_setting(cells: list[str]) -> bool:
    """Whether the row is like `Rate,12000` or `Date,2024-03-14`, and so names no columns."""
    values = any(re.fullmatch(r"[-+]?\d[\d.,:/ -]*", cell) for cell in cells[1:])
    states = cells[0].endswith(":") or bool(names.stated_in_title(["\t".join(cells)]))
    return states or (values and not _is_numbered(["", *cells[1:]]))


def _header_cells(line: str, delimiter: str, row: list[str]) -> list[str]:
    line = re.sub(r"^\s*(#|%|//)(?![,;\t]) *", "", line)
    cells = text.split(line, delimiter)
    if delimiter == " ":  # names may hold spaces too: take the way of cutting them that gives one per column
        ways = (cells, *(re.split(cut, line.strip()) for cut in (r"\s+(?![\s(\[])", r"\s{2,}|\t|,")))
        return next((way for way in ways if len(way) == len(row)), [])
    return ["", *cells] if len(cells) == len(row) - 1 and row[0] == "1" else cells  # R names no row numbers


def _is_numbered(cells: list[str]) -> bool:
    """Whether the row is the `0,1,2` that pandas writes above unnamed columns."""
    labels = cells[1:] if cells[0] == "" else cells
    return len(cells) > 1 and any(labels == [str(first + n) for n in range(len(labels))] for first in (0, 1))
