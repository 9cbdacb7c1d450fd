"""A table that says what each file is: its label, rate, speed, bearing, time and measuring point."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import Any

from fd.data.readers import names, text
from fd.data.readers.channel import reading
from fd.errors import InputError, require_within
from fd.signals.bearing import Orders
from fd.signals.catalogue import Bearing, resolve_bearings
from fd.signals.recording import RATES_HZ, SPEEDS_RPM

Catalogue = dict[str, Orders]

_MAX_BYTES = 50_000_000
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_NO_ROW = re.compile(r"(?i)```.*|((grand |sub)?totals?|sum|summe|gesamt|合计|总计):?")
_ORDERS = ("bpfi", "bpfo", "bsf", "ftf")  # columns of a catalogue
_COLUMNS = {
    "path": r"path|file ?(name|path)?|文件名?|路径",
    "label": r"label|class|标签|类别",
    "channel": r"channel|通道",
    "condition": r"condition|工况",
    "bearing_id": r"bearing ?id",
    "bearing": r"bearing",
    "geometry": r"geometry",
    "orders": r"orders",
    "time": r"time ?(stamp)?|date ?time|时间",
    "date": r"date|日期",
    "point": r"(measuring )?point|测点",
    "machine": r"machine|asset|equipment|设备",
    "machine_class": r"machine class",
    "limits": r"limits( mm s)?",
    **{order: order for order in _ORDERS},
    "unit": r"units?|单位",
    "tacho": r"tach|tacho|tachometer",
}
_UNKNOWN = {"-", "--", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown"}
_DATES = (
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y-%m-%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%d %B %Y",
)
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")


@dataclass(frozen=True)
class Entry:
    """One row. Whatever it leaves empty is None."""

    path: Path
    line: int = 0
    label: str | None = None
    fs_hz: float | None = None
    rpm: float | None = None
    channel: str | None = None
    condition: str | None = None
    bearing_id: str | None = None
    bearings: tuple[Bearing, ...] = ()  # the one that the recording is labelled for comes first
    time: datetime | None = None  # naive; UTC where the manifest gave an offset
    point: str | None = None
    unit: str | None = None
    tacho: str | None = None  # CHANNEL or CHANNEL:PULSES
    machine: str | None = None
    machine_class: str | None = None
    limits: tuple[float, ...] | None = None  # of the velocity, in mm/s
    error: str | None = None  # why the row cannot be used; nothing but its path is then known

    @property
    def orders(self) -> Orders | None:
        return self.bearings[0][1] if self.bearings else None


@dataclass(frozen=True)
class _Row:
    line: int
    cells: dict[str, str]  # those that are filled, by what their column gives
    headers: dict[str, str]  # as written, with any unit
    delimiter: str  # empty in a workbook
    flaw: str | None  # in how its cells are divided


def find_manifest(folder: Path) -> Path | None:
    found = {path.name.casefold(): path for path in sorted(folder.glob("*"), reverse=True)}
    return found.get("manifest.csv") or found.get("manifest.xlsx")


def read_manifest(path: Path, catalogue: Catalogue | None = None, encoding: str | None = None) -> list[Entry]:
    """The rows, with each path resolved against the manifest's folder. Unknown columns are ignored.

    A bad row gives an entry with its `error`, so that the others can still be used.
    """
    rows = _table(path, "path", encoding)
    if not rows:
        raise InputError(f"{path} lists no files. Add a row for each below the header.")
    dates = _date_formats([row.cells[key] for row in rows for key in ("time", "date") if key in row.cells])
    decimal = _decimal_mark(rows)
    entries, spellings = [], dict[tuple[str, str], str]()
    for row in rows:
        for key in {"machine", "point"} & set(row.cells):  # or another spelling would split a point's history
            name = " ".join(row.cells[key].split())
            row.cells[key] = spellings.setdefault((key, name.casefold()), name)
        file = _file(path.parent, row.cells["path"]) if "path" in row.cells else path
        try:
            entries.append(_entry(file, row, dates, decimal, catalogue))
        except InputError as error:
            entries.append(Entry(file, row.line, error=f"{path}, line {row.line}: {error}"))
    return entries


def read_catalogue(path: Path, encoding: str | None = None) -> Catalogue:
    """A user's own bearings: each row has a `bearing`, and its geometry or orders."""
    catalogue: Catalogue = {}
    for row in _table(path, "bearing", encoding):
        with reading(f"{path}, line {row.line}"):
            cells = _checked(row)
            cells.setdefault("orders", " ".join(cells[key] for key in _ORDERS if key in cells))
            name = " ".join(_whole(cells.pop("bearing", "")).upper().split())
            if not (name and (bearings := _bearings(cells, None))):
                raise InputError("give the bearing's name, and its geometry or orders.")
            if catalogue.setdefault(name, bearings[0][1]) != bearings[0][1]:
                raise InputError(f"{name} is listed twice, differently. Delete one row.")
    return catalogue


def _table(path: Path, needed: str, encoding: str | None) -> list[_Row]:
    """The rows below the first header that has the needed column, in a text file or any sheet."""
    with reading(path):
        if (size := path.stat().st_size) > _MAX_BYTES:
            raise InputError(f"it is over a manifest's limit of {_MAX_BYTES // 10**6} MB. Divide it.")
        if is_workbook := path.suffix.lower() in _WORKBOOKS:
            from fd.data.readers.excel import sheets

            contents = list(sheets(path).values())
        else:
            with text.open_text(path, encoding, size + 1) as file:
                contents = [file.read()]
        for lines in (io.StringIO(content).readlines() for content in contents):
            for (index, line), delimiter in product(enumerate(lines[:100]), "\t;|,"):
                header = text.split(line, delimiter)
                if needed in map(_key, header) and (header[1:] or not re.search("[\t;|,]", line)):
                    return _rows(lines, index, "" if is_workbook or not header[1:] else delimiter, needed)
        example = "path,label" if needed == "path" else "bearing,orders"
        raise InputError(
            f"it has no header with a `{needed}` column. Start it with a line such as {example}."
        )


def _rows(lines: list[str], index: int, delimiter: str, needed: str) -> list[_Row]:
    header = text.split(lines[index], delimiter or "\t")
    keys = [_key(cell) for cell in header]
    if repeated := next((key for key in keys if key and keys.count(key) > 1), None):
        raise InputError(f"in line {index + 1}, two columns give the {repeated}. Remove or rename one.")
    rows, headers = [], {key: name for key, name in zip(keys, header, strict=True) if key}
    reader = csv.reader(lines[index + 1 :], delimiter=delimiter or "\t", skipinitialspace=True)
    for written in reader:
        cells = [
            unicodedata.normalize("NFC", cell.replace("\0", "").strip().strip("\x1a\ufeff"))
            for cell in written
        ]
        filled = {
            key: cell
            for key, cell in zip(keys, cells, strict=False)
            if key and cell and (key == "label" or cell.casefold() not in _UNKNOWN)
        }
        if not any(cells) or cells == header or re.match(r"#(\s|$)", cells[0]):
            continue
        if _NO_ROW.fullmatch(filled.get(needed) or next(filter(None, cells))):
            continue
        if needed not in filled and all(names.is_unit(cell.strip("()[]")) for cell in filled.values()):
            headers = headers | {
                key: f"{headers[key]} ({cell.strip('()[]')})" for key, cell in filled.items()
            }
        else:
            rows.append(
                _Row(
                    index + 1 + reader.line_num,
                    filled,
                    headers,
                    delimiter,
                    _flaw(cells, len(keys), delimiter),
                )
            )
    return rows


def _flaw(cells: list[str], width: int, delimiter: str) -> str | None:
    if any(cells[width:]):
        return (
            f"{len(cells)} cells stand under {width} headers. Put quotes around any that holds {delimiter!r}."
        )
    if any("\n" in cell and cell.count(delimiter or "\t") >= width - 1 for cell in cells):
        return "a quotation mark is never closed, and hides the rows after it. Remove it."
    return None


def _checked(row: _Row) -> dict[str, str]:
    if row.flaw:
        raise InputError(row.flaw)
    return row.cells


def _file(folder: Path, cell: str) -> Path:
    """macOS stores an accent apart from its letter, so a name copied from there may be spelt either way."""
    spellings = [folder / unicodedata.normalize(form, cell.replace("\\", "/")) for form in ("NFC", "NFD")]
    return next(filter(os.path.lexists, spellings), spellings[0])


def _decimal_mark(rows: list[_Row]) -> str | None:
    """As the rates and speeds show it. Between commas, and in a workbook, it is otherwise the point."""
    cells = (re.sub(r"[^\d.,]", "", row.cells.get(key, "")) for row in rows for key in ("fs", "rpm"))
    marks = text.decimal_marks(cells) or ({"."} if rows[0].delimiter in ("", ",") else set())
    return marks.pop() if len(marks) == 1 else None


def _key(header: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", names.plain(header)))
    key = next((key for key, pattern in _COLUMNS.items() if re.fullmatch(pattern, words)), None)
    return key or {"rate": "fs", "speed": "rpm"}.get(names.role(*names.split_unit(header)) or "")


def _entry(
    file: Path, row: _Row, dates: tuple[str, ...], decimal: str | None, catalogue: Catalogue | None
) -> Entry:
    cells = _checked(row)
    if "path" not in cells:
        raise InputError("the path is empty. Fill it in or delete the row.")

    def parsed(key: str, parse: Callable[[str], Any]) -> Any:
        return parse(cells[key]) if key in cells else None

    day = cells.get("date", "").removesuffix(" 00:00:00")  # as a workbook gives a date
    when = f"{day} {cells.get('time', '')}".strip()
    return Entry(
        path=file,
        line=row.line,
        label=cells.get("label"),
        fs_hz=parsed("fs", lambda cell: _quantity("fs", cell, row.headers["fs"], decimal)),
        rpm=parsed("rpm", lambda cell: _quantity("rpm", cell, row.headers["rpm"], decimal)),
        channel=parsed("channel", _whole),
        condition=cells.get("condition"),
        bearing_id=cells.get("bearing_id"),
        bearings=_bearings(cells, catalogue),
        time=_time(when, dates) if when else None,
        point=cells.get("point"),
        unit=parsed("unit", lambda cell: cell if names.is_unit(cell) else None),  # not a plant's "Unit 3"
        tacho=parsed("tacho", _whole),
        machine=cells.get("machine"),
        machine_class=cells.get("machine_class"),
        limits=parsed("limits", lambda cell: tuple(_list(cell))),
    )


def _bearings(cells: dict[str, str], catalogue: Catalogue | None) -> tuple[Bearing, ...]:
    geometry, orders = (
        _list(cell) if cell else None for cell in (cells.get("geometry"), cells.get("orders"))
    )
    names = [_whole(name.strip()) for name in re.split("[+;]", cells.get("bearing", "")) if name.strip()]
    return resolve_bearings(names, geometry, orders, catalogue)


def _whole(cell: str) -> str:
    """pandas writes 6205 as 6205.0 in a column that has an empty cell."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def _quantity(key: str, cell: str, header: str, decimal: str | None) -> float:
    """A rate in Hz or a speed in rpm. The cell or its header may name another unit."""
    match = re.fullmatch(r"(.*?\d) ?([^\W\d][^\d]*)?", names.plain(cell))
    digits, unit = match.groups() if match else ("", None)
    readings = [
        names.quantity(key, unit or names.split_unit(header)[1], digits, mark) for mark in decimal or ".,"
    ]
    if not readings[0]:
        raise InputError(f"{key} is {cell!r}. Give a positive number, in {'Hz' if key == 'fs' else 'rpm'}.")
    if readings[0] != readings[-1]:
        whole = re.sub("[.,]", "", digits)
        raise InputError(f"{key} {digits} may have decimals or thousands. Write {digits}0 or {whole}.")
    [value] = readings[0].values()
    if value:  # 0 rpm is a stopped machine
        require_within(key, value, RATES_HZ if key == "fs" else SPEEDS_RPM)
    return value


def _list(cell: str) -> list[float]:
    cell = cell.strip("[]() ")
    parts = re.split(r"[;/\s]+", cell) if re.search(r"[;/]|\d\s+\d", cell) else cell.split(",")
    values = [text.number(part.strip(", ")) for part in parts]
    if None in values:
        raise InputError(f"{cell!r} is not a list of numbers. Separate them by spaces.")
    return [value for value in values if value is not None]


def _date_formats(cells: list[str]) -> tuple[str, ...]:
    """01/02/2024 is accepted only if another date in the file shows which number is the day."""
    pairs = [match.groups() for cell in cells if (match := re.match(r"(\d\d?)[/-](\d\d?)[/-]\d{4}", cell))]
    day_first, month_first = (any(int(pair[place]) > 12 for pair in pairs) for place in (0, 1))
    if day_first == month_first:
        return _DATES
    order = "%d/%m/%Y" if day_first else "%m/%d/%Y"
    return (*_DATES, order, order.replace("/", "-"))


def _time(cell: str, dates: tuple[str, ...]) -> datetime:
    with suppress(ValueError):
        time = datetime.fromisoformat(cell)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    for date, clock in product(dates, _CLOCKS):
        with suppress(ValueError):
            return datetime.strptime(cell, date + clock)
    raise InputError(
        f"the time {cell!r} is not a date that can be read only one way. Write it as 2024-02-01 14:30."
    )
