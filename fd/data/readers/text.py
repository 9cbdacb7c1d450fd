"""Turns bytes into text, lines into cells and cells into numbers."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from fd.errors import InputError

SPACES = " "  # as a delimiter: any run of white space
STAMP = r"(?:(?P<h>\d{1,2}):)?(?P<m>\d{1,2}):(?P<s>\d{1,2}(?:[.,]\d+)?)"
_SAMPLE_BYTES = 1 << 18
UNICODE_OR_CHINESE = ["utf_8", "utf_16", "utf_32", "gb18030"]
_ENCODINGS = [*UNICODE_OR_CHINESE, "utf_16_le", "utf_16_be", "cp1252"]
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_MISSING = re.compile(r"[-+]?(nan|inf(inity)?)|#?n/?a|null|none|-+|#[a-z/0]+[!?]|-?1\.#\w+|\?", re.IGNORECASE)
_STAMP = re.compile(
    rf"(?:(?=.*\d{{2}}.*[ T_])[\w/., -]{{6,24}}[ T_])?{STAMP} ?(?:[AP]M|Z|UTC|[-+]\d\d:?\d\d)?", re.IGNORECASE
)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([^{mark}\d]\d*)?") for mark in ",."}
_SPACED = re.compile(r"(?<=\d)[ '’\xa0\u202f](?=\d{3}(?!\d))")


def open_text(path: Path, encodings: list[str] = _ENCODINGS) -> TextIO:
    from charset_normalizer import from_bytes

    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:  # end the sample of a long file between two characters
        sample = re.sub(rb"(?s)\A((?:....)*...[\0-/]).*", rb"\1", sample)
    match = from_bytes(sample, cp_isolation=encodings, threshold=1.0).best()
    if match is None:
        raise InputError(
            f"{path} is not text in a known encoding. Save it as CSV UTF-8, or correct its extension."
        )
    return path.open(encoding=match.encoding, errors="replace")


def split(line: str, delimiter: str) -> list[str]:
    """The line's cells, without quotes or padding."""
    line = line.lstrip("\ufeff").rstrip("\n\x1a")
    if '"' not in line:
        return line.split() if delimiter == SPACES else [cell.strip() for cell in line.split(delimiter)]
    line = " ".join(line.split()) if delimiter == SPACES else line
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def number(cell: str, group: str = "") -> float | None:
    """The cell's value, with either decimal mark unless `group` separates its thousands."""
    if not group or group not in cell:
        if _NUMBER.fullmatch(cell):
            return float(cell)
    elif _GROUPED[group].fullmatch(cell := cell.replace("−", "-")):
        cell = cell.replace(group, "")
    cell = _SPACED.sub("", cell).replace("−", "-").replace(",", ".")
    return float(cell) if _NUMBER.fullmatch(cell) and not cell.endswith(".") else None


def time_of_day(cell: str) -> float | None:
    """Seconds since midnight. A date before the time is passed over, so its order does not matter."""
    match = _STAMP.fullmatch(cell)
    return match and 3600 * int(match["h"] or 0) + 60 * int(match["m"]) + float(match["s"].replace(",", "."))


def kind(cell: str) -> str:
    """`number`, `stamp`, `missing` (such as NaN), `blank` or `text`."""
    if not cell:
        return "blank"
    if any(number(cell, group) is not None for group in ("", ",", ".")):
        return "number"
    return "stamp" if _STAMP.fullmatch(cell) else "missing" if _MISSING.fullmatch(cell) else "text"


def could_group(cell: str) -> bool:
    """Whether the cell is like `1,234`, where the mark may be a decimal one or separate thousands."""
    return bool(re.fullmatch(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}", cell))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell proves to be decimal ones."""
    marks = set()
    for cell in cells:
        found = re.findall("[.,]", cell)
        if found and not could_group(cell) and kind(cell) == "number":
            repeated = found.count(found[-1]) > 1
            marks.add({".": ",", ",": "."}[found[-1]] if repeated else found[-1])
    return marks
