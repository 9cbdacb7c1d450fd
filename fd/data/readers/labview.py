"""LabVIEW's LVM and TDMS files, which are written in segments that may each have their own timing."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from nptdms import TdmsFile
from nptdms.reader import TdmsReader

from fd.data.readers import names, table, text
from fd.data.readers.arrays import streamed
from fd.data.readers.channel import RATE_TOLERANCE, UNCLOSED, Channel, check_size, note, same_rate, truncated
from fd.data.readers.columns import signals
from fd.errors import InputError

_TAGGED = re.compile(r"\*|(?!NaN|Inf)[A-Za-z]")  # every line of an LVM header starts with its tag
_LONGEST_PAUSE_S = 1.0  # a computer stamps the segments of an unbroken recording less late than this
Segment = tuple[int, float | None, float | None]  # its first sample, its start in s, its step in s


def read_lvm(path: Path, stated: text.Layout) -> list[Channel]:
    with text.open_text(path, stated.encoding) as file:
        delimiter = "comma" if "\nX_Value," in file.read(1 << 16) else "tab"
        file.seek(0)
        columns, asides = table.parse(file, replace(stated, delimiter=delimiter), _TAGGED)
    for place, column in columns.items():
        headers: dict[int, dict[str, str]] = defaultdict(dict)  # by their first sample
        for row, _, cells in asides:
            headers[row]["".join(cells[:1])] = "".join(cells[place : place + 1])
        if (domain := headers[0].get("X_Dimension") or "Time") not in ("Time", "time", "X_Dimension"):
            raise InputError(f"its x axis is {domain}, so it is not a time signal. Export the waveform.")
        promised = max(headers) + (text.number(headers[max(headers)].get("Samples", "")) or 0)
        if column.length < promised:
            raise truncated(f"after {column.length} of {promised:.0f} samples")
        timed = [(row, _start_s(own), text.number(own.get("Delta_X", ""))) for row, own in headers.items()]
        unit = "s" if column.name == "X_Value" else headers[0].get("Y_Unit_Label") or column.unit
        columns[place] = replace(column, unit=unit, fs_hz=_rate(timed))
    return signals(list(columns.values()))


def _start_s(tags: dict[str, str]) -> float | None:
    moment = f"{tags.get('Date')}T{tags.get('Time')}".replace("/", "-").replace(",", ".")[:26]
    known = re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+", moment)
    return np.datetime64(moment, "us").astype(float) / 1e6 if known else None


class _History(TdmsReader):
    """Each channel's timing as the segments restate it. npTDMS keeps only the last."""

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        self.segments: dict[str, list[Segment]] = defaultdict(list)
        self.read_metadata()

    def _read_segment_metadata(self, file: BinaryIO, position: int, *rest: Any) -> Any:
        segment, properties = super()._read_segment_metadata(file, position, *rest)
        self.last_position = position
        for path, pairs in (properties or {}).items():
            earlier = self.object_metadata.get(path)
            now = {**(earlier.properties if earlier else {}), **dict(pairs)}
            start = now.get("wf_start_time", "")
            start_s = start.seconds + start.second_fractions / 2**64 if hasattr(start, "seconds") else None
            step_s = names.in_seconds(now.get("wf_increment", 0), now.get("wf_xunit_string", ""))
            self.segments[path].append((earlier.num_values if earlier else 0, start_s, step_s))
        return segment, properties


def read_tdms(path: Path, _: text.Layout) -> list[Channel]:
    columns = []
    with path.open("rb") as stream, TdmsFile.open(path) as file:
        history = _History(stream)
        if file.file_status.incomplete_final_segment:
            stream.seek(history.last_position + 12)  # its length is all ones until the writer closes it
            if stream.read(8) != b"\xff" * 8:
                raise truncated("in its last segment")
            note(UNCLOSED)
        found = [own for group in file.groups() for own in group.channels() if len(own) > 1]
        for channel in found:
            check_size(len(channel), len(found))
            properties = {**file.properties, **file[channel.group_name].properties, **channel.properties}
            if channel.dtype.kind not in "fiuM" or "hz" in str(properties.get("wf_xunit_string")).lower():
                note(f"Channel {channel.name} is a spectrum or text, not a time signal.")
                continue
            one_group = all(own.group_name == channel.group_name for own in found)
            name = channel.name if one_group else f"{channel.group_name}.{channel.name}"
            stated = [f"{key}: {value}" for key, value in properties.items()]
            column = streamed(name, (chunk[:] for chunk in channel.data_chunks()), stated)
            unit = "s" if channel.dtype.kind == "M" else properties.get("unit_string") or column.unit
            fs_hz = _rate(history.segments[channel.path]) or column.fs_hz
            columns.append(replace(column, name=name, unit=unit, fs_hz=fs_hz))
    return signals(columns)


def _rate(segments: list[Segment]) -> float | None:
    """Raises unless they are one recording. LabVIEW writes a step of 1 when it was given no timing."""
    timed = [(first, start_s, step_s) for first, start_s, step_s in segments if step_s and step_s != 1]
    for (first, start_s, step_s), (second, next_s, next_step_s) in pairwise(timed):
        where = f"before sample {second}. Export each stretch to a file of its own."
        if second > 0 and not same_rate(step_s, next_step_s):
            raise InputError(f"its rate changes from {1 / step_s:g} to {1 / next_step_s:g} Hz {where}")
        if second > 0 and start_s and next_s and next_s != start_s:
            lasts_s = (second - first) * step_s
            pause_s, slack_s = next_s - start_s - lasts_s, RATE_TOLERANCE * lasts_s
            if abs(pause_s) > _LONGEST_PAUSE_S + slack_s:
                raise InputError(f"its segments have a gap of {pause_s:.6g} s {where}")
            if pause_s > step_s + slack_s:
                note("Its segments are joined, although their times show brief pauses between them.")
    return names.rate_of_step(timed[-1][2]) if timed else None
