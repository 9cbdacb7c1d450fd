"""Tells a file's signals from its clock, counters and speed, whatever the format."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fd.data.readers import names
from fd.data.readers.channel import Channel, check_size, note
from fd.data.readers.clock import counts, rate
from fd.errors import InputError


def signals(columns: Sequence[Channel]) -> list[Channel]:
    """The columns that are signals, with the rate and speed that the columns of equal length give."""
    check_size(columns=len(columns))
    lengths = dict.fromkeys(column.length for column in columns)
    tables = ([column for column in columns if column.length == length] for length in lengths)
    return [signal for table in tables for signal in _signals(_join_clock(table))]


def _signals(columns: list[Channel]) -> list[Channel]:
    kinds: dict[str, list[Channel]] = defaultdict(list)
    statements = []
    for place, column in enumerate(columns, 1):
        head = (head := column.head())[np.isfinite(head)]
        name = column.name.rpartition(".")[2] or column.name  # without the struct that holds it
        kind = _kind(name, column.unit, head)
        if kind in ("speed", "rate", "step"):  # loggers leave zeros between their readings
            value = float(np.median(head[head != 0])) if head.any() else 0.0
            statements.append(names.stated(name, column.unit, value) if len(head) else {})
            column = replace(column, rpm_per_value=names.stated(name, column.unit, 1.0).get("rpm"))
            if not statements[-1]:
                note(f"Column {name} is not used: it gives no {kind} in a known unit.")
        elif kind in ("label", "key", "frequency", "spectrum", "tacho", "other"):
            sign = "steady trend" if counts(head) else "name"
            note(f"Column {name or place} is not used: its {sign} shows that it is no vibration.")
        kinds[kind].append(column)
    if kinds["spectrum"] and not kinds["time"] and columns[0] not in kinds["unnamed time"]:
        name = kinds["spectrum"][0].name
        raise InputError(f"column {name!r} shows this is a spectrum, not a time signal. Export the waveform.")
    facts, timers = names.agreed(statements), (*kinds["speed"], *kinds["tacho"])
    rates = {hz: _rate(kinds, hz or facts.get("fs_hz")) for hz in {each.fs_hz for each in kinds["signal"]}}
    found = [replace(each, rpm=facts.get("rpm", each.rpm), timers=timers) for each in kinds["signal"]]
    return [replace(each, fs_hz=rates[each.fs_hz][0], no_rate=rates[each.fs_hz][1]) for each in found]


def _kind(name: str, unit: str | None, head: np.ndarray) -> str:
    """`signal`, or what else the column is, by its name and its first values."""
    role, counting = names.role(name, unit), counts(head)
    few_values = len(np.unique(head)) <= len(head) / 100 + 1
    swings = min((head > 0).sum(), (head < 0).sum()) > len(head) / 10
    if (role in ("speed", "rate", "step") and swings) or (role in ("label", "key") and not few_values):
        role = None  # a signal with a name such as `ball_800rpm`, `FS` or `fault`
    if names.plain(unit or "") in names.SECONDS and role != "step" and (counting or few_values):
        return "time"
    if counting and (role == "frequency" or (not role and names.plain(unit or "") in ("hz", "khz", "cpm"))):
        return "spectrum"
    if role not in (None, "index"):
        return str(role)
    if not counting:
        return "other" if role else "signal"
    steps = np.diff(head)
    if np.median(steps) == 1:
        return "other" if (steps < 0).any() else "index"  # a counter that wraps shows no gaps
    # Anything else that keeps rising, such as a temperature, does so in few or irregular steps.
    ticks = np.abs(steps[steps != 0])
    regular = len(ticks) > min(100, len(steps) / 2) and np.mean(ticks < 2.5 * np.median(ticks)) > 0.9
    return "unnamed time" if regular and not unit else "other"


def _rate(kinds: dict[str, list[Channel]], header_hz: float | None) -> tuple[float | None, str]:
    """From the first clock that gives one; a date column, say, gives none."""
    results = []
    for clock in kinds["time"] + kinds["unnamed time"]:
        results.append(rate(clock, header_hz))
        if not results[-1][1]:
            return results[-1]
    results += [rate(index, header_hz, is_index=True) for index in kinds["index"][:1]]
    return results[0] if results else (header_hz, Channel.no_rate)


def _join_clock(columns: list[Channel]) -> list[Channel]:
    """Makes one time column of leading hour, minute, second and microsecond columns."""
    if len(columns) < 5 or columns[0].length < 8:
        return columns
    heads = np.array([column.head() for column in columns[:4]])
    in_range = (heads >= 0) & (heads < np.array([[24], [60], [61], [1e6 + 1]]))
    weights = np.array([3600, 60, 1, 1e-6])
    if not (in_range.all() and (heads[:3] % 1 == 0).all() and heads[3].max() > 1000 and counts(heads[3])):
        return columns

    def read(start: int, stop: int) -> np.ndarray:
        return weights @ np.array([column.read(start, stop) for column in columns[:4]])

    return [replace(columns[0], name="time", unit="s", read=read), *columns[4:]]
