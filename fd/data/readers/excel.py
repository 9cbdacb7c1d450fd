"""Spreadsheets. Each sheet is read as the text table that it would be saved as."""

import io
from dataclasses import replace
from datetime import date
from pathlib import Path

from python_calamine import CalamineWorkbook

from fd.data.readers.channel import Channel, note, reading
from fd.data.readers.table import read_table
from fd.data.readers.text import Layout

_MIN_ROWS = 100  # beside a longer sheet, a shorter one holds notes or settings


def read(path: Path, stated: Layout) -> list[Channel]:
    # Numbers are written out with a point, whatever is stated for the text files of a batch.
    texts, stated = sheets(path), replace(stated, delimiter=None, decimal=stated.decimal and "point")
    enough = min(_MIN_ROWS, max(lines.count("\n") for lines in texts.values()))
    long, channels = [name for name, lines in texts.items() if lines.count("\n") >= enough], []
    if short := [name for name in texts if texts[name] and name not in long]:
        note(f"Not used, as too short: sheet {', '.join(short)}.")
    for name in long:
        with reading(f"sheet {name}"):
            found = read_table(io.StringIO(texts[name]), stated)
        channels += [replace(own, name=f"{name}/{own.name or index}") for index, own in enumerate(found)]
    return channels if long[1:] else found


def sheets(path: Path) -> dict[str, str]:
    """Each sheet as lines with tabs between their cells."""
    with CalamineWorkbook.from_path(path) as book:
        found = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        rows = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in found}
    return {name: "".join("\t".join(map(_cell, row)) + "\n" for row in own) for name, own in rows.items()}


def _cell(value: object) -> str:
    if type(value) is date:  # a timestamp at midnight arrives without its time
        return f"{value} 00:00:00"
    return repr(value).removesuffix(".0") if isinstance(value, float) else " ".join(str(value).split())
