"""LabVIEW measurement files: a text table whose header may be repeated before each segment."""

import re
from dataclasses import replace
from pathlib import Path

from fd.data.readers import names, text
from fd.data.readers.channel import Channel
from fd.data.readers.columns import signals
from fd.data.readers.layout import find_layout
from fd.data.readers.table import Body, head
from fd.errors import InputError

_SEGMENT_HEADER = re.compile(
    r"\*\*\*|(Channels|Samples|Date|Time|Notes|[XY]_\w+|X0|Delta_X|UUT_\S+|Test_\w+)\b"
)


def read(path: Path) -> list[Channel]:
    with text.open_text(path) as file:
        lines = head(str(path), file)
        first = next((index + 1 for index, line in enumerate(lines) if line.startswith("X_Value")), 0)
        hidden = ["\n" if _SEGMENT_HEADER.match(line) else line for line in lines[first:]]
        layout = find_layout(str(path), lines[:first] + hidden, first)
        delimiter = lines[first - 1][len("X_Value")] if first else layout.delimiter
        rows = (text.split(line, delimiter) for line in lines[:first])
        header = {row[0]: dict(enumerate(row)) for row in rows if row}
        domain = header.get("X_Dimension", {}).get(1) or "Time"
        if domain.casefold() != "time":
            raise InputError(
                f"{path}: its x axis is {domain}, so it is not a time signal. Export the waveform."
            )
        headers = {}
        for column in layout.kinds:
            name = header.get("X_Value", {}).get(column, "")
            unit = header.get("Y_Unit_Label", {}).get(column) or names.split_unit(name)[1]
            headers[column] = (name, "s" if name == "X_Value" else unit)
        layout = replace(layout, headers=headers, title=[])
        columns = Body(str(path), layout, lines, _SEGMENT_HEADER.match).columns(file)
    for index, column in enumerate(layout.kinds):
        step_s, promised = (
            text.number(header.get(key, {}).get(column, "")) for key in ("Delta_X", "Samples")
        )
        if promised and columns[index].length < promised:
            raise InputError(
                f"{path}: the file is truncated after {columns[index].length} of {promised:.0f} samples. "
                "Copy or export it again."
            )
        if step_s and 0 < step_s != 1:  # LabVIEW writes 1 when it was given no timing
            columns[index] = replace(columns[index], fs_hz=names.rate_of_step(step_s))
    return signals(columns)
