"""How text is written: from bytes to lines, cells and numbers."""

import csv
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from fd.errors import InputError, require_count

MARKS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " ", "point": "."}
DELIMITERS = ("tab", "semicolon", "pipe", "comma", "space")  # the first wins a tie, as in `0,1;0,2`
DECIMALS = ("point", "comma")
STAMP = r"(?:(?P<h>\d{1,2}):)?(?P<m>\d{1,2}):(?P<s>\d{1,2}(?:[.,]\d+)?)"
_ENCODINGS = ["ascii", "utf8", "utf-8-sig", "utf16", "utf-16le", "utf-16be", "utf32", "gb18030", "cp1252"]
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\d*[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_MISSING = re.compile(r"[-+]?(nan|inf(inity)?)|#?n/?a|null|none|-+|#[a-z/0]+[!?]|-?1\.#\w+|\?", re.IGNORECASE)
_DAY = r"(?=.*\d\d.*[ T_])[\w/., -]{6,24}[ T_]"
_STAMP = re.compile(rf"({_DAY})?{STAMP} ?([AP]M|Z|UTC|[-+]\d\d:?\d\d)?", re.IGNORECASE)
_GROUPED = {".": r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", ",": r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"}
_PLAIN = str.maketrans("−－．", "--.")
EITHER_MARK = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # as in 1,234: decimals, or thousands


@dataclass(frozen=True)
class Layout:
    """How a table is written. Whatever is None is worked out from the file."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    first_line: int | None = None  # of the samples, counted from 1
    columns: Sequence[str] | None = None  # a header for each, such as `time (ms)`; `-` leaves one out

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError, TypeError:
            raise InputError(f"encoding={self.encoding} is unknown. Give one such as cp1251.") from None
        for key, choices in (("delimiter", DELIMITERS), ("decimal", DECIMALS)):
            if getattr(self, key) not in (None, *choices):
                raise InputError(f"{key}={getattr(self, key)}: choose from {', '.join(choices)}.")
        require_count("first_line", 1 if self.first_line is None else self.first_line)
        if isinstance(self.columns, str) or not isinstance(self.columns, Sequence | None):
            raise InputError(f"columns={self.columns}: give a list, with a name for each column.")

    def __str__(self) -> str:
        stated = vars(self) | {"columns": ",".join(name.replace(",", " ") for name in self.columns or ())}
        return shlex.join(f"--{key.replace('_', '-')}={value}" for key, value in stated.items() if value)


UNSTATED = Layout()


def open_text(path: Path, encoding: str | None, size: int = 1 << 16) -> TextIO:
    """In that encoding, or the one that the first `size` bytes show."""
    import chardet

    with path.open("rb") as file:
        sample = file.read(size)
    encoding = encoding or chardet.detect(sample, max_bytes=size, include_encodings=_ENCODINGS)["encoding"]
    if not encoding:
        raise InputError("it is not text, or is damaged. Correct its extension, or give --encoding.")
    return path.open(encoding=encoding, errors="replace")


def tidy(lines: str, delimiter: str) -> str:
    """With one delimiter between cells, and without the marks that start and end a file."""
    lines = lines.replace("\ufeff", "")
    lines = lines.replace("\x1a", "") if "\x1a" in lines else lines  # searching is faster than replacing
    lines = lines.replace(" -> ", delimiter) if ">" in lines else lines  # after a serial monitor's time stamp
    return "\n".join([" ".join(line.split()) for line in lines.split("\n")]) if delimiter == " " else lines


def split(line: str, delimiter: str) -> list[str]:
    """The line's cells, without quotes or padding."""
    cells = next(csv.reader([tidy(line, delimiter)], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def number(cell: str, decimal: str | None = None) -> float | None:
    """The cell's value, with either decimal mark. Given `decimal`, the other may group thousands."""
    if not _NUMBER.fullmatch(cell) or (decimal and ("," if decimal == "." else ".") in cell):
        cell = re.sub(r"(?<=\d)[ '’\xa0\u202f](?=\d{3}(?!\d))", "", cell.translate(_PLAIN))
        if decimal and re.fullmatch(_GROUPED[decimal], cell):
            cell = cell.replace("," if decimal == "." else ".", "")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def stamp(cell: str) -> str | None:
    return cell if _STAMP.fullmatch(cell) else None


def shape(cells: Iterable[str]) -> str:
    """A letter for each cell: `b`lank, `n`umber, time `s`tamp, `m`issing, or `t`ext."""

    def letter(cell: str) -> str:
        if number(cell, ".") is not None or number(cell, ",") is not None:
            return "n"
        return "s" if stamp(cell) else "m" if _MISSING.fullmatch(cell) else "t" if cell else "b"

    return "".join(map(letter, cells))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell proves to be decimal ones."""
    marks: set[str] = set()
    for cell in cells:
        found = re.findall("[.,]", cell)
        if found and not EITHER_MARK.fullmatch(cell) and shape([cell]) == "n":
            marks |= {".", ","} - {found[-1]} if found.count(found[-1]) > 1 else {found[-1]}
    return marks
