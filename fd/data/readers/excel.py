"""Spreadsheets. Each sheet is read as the text table that it would be saved as."""

import io
from dataclasses import replace
from datetime import date
from pathlib import Path

from python_calamine import CalamineWorkbook

from fd.data.readers.channel import Channel
from fd.data.readers.columns import numbered
from fd.data.readers.table import read_table

_MIN_ROWS = 100  # beside a longer sheet, a shorter one holds notes or settings


def read(path: Path) -> list[Channel]:
    with CalamineWorkbook.from_path(path) as workbook:
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names]
        enough = min(_MIN_ROWS, max(sheet.height for sheet in sheets))
        sheets = [sheet for sheet in sheets if sheet.height >= enough]
        channels = []
        for sheet in sheets:
            lines = ("\t".join(map(_cell, row)) + "\n" for row in sheet.to_python(skip_empty_area=False))
            source, prefix = (
                (f"{path}, sheet {sheet.name}", f"{sheet.name}/") if sheets[1:] else (str(path), "")
            )
            for channel in read_table(source, io.StringIO("".join(lines))):
                channels.append(replace(channel, name=prefix + channel.name))
    return numbered(channels)


def _cell(value: object) -> str:
    if type(value) is date:  # a timestamp at midnight arrives without its time
        return f"{value} 00:00:00"
    return repr(value).removesuffix(".0") if isinstance(value, float) else " ".join(str(value).split())
