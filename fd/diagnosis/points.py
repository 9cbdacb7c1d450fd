"""Groups recordings into measuring points and machines, and ranks them, worst first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import takewhile

import numpy as np

from fd.data.file_times import dated
from fd.data.readers import natural_order
from fd.diagnosis.baseline import comparable
from fd.diagnosis.forecast import time_to_danger
from fd.diagnosis.result import STATUSES, STOPPED, UNCERTAIN, Diagnosis, Result
from fd.diagnosis.status import assess_series, line_size

_AXIS = re.compile(
    r"(?:.*[\W_]|acc?e?l?)?([xyz]|axial|radial|horizontal|vertical|tangential)(?:[\W_].*)?", re.I
)
_COUNTER = re.compile(r"\d{3,}(?=(\.\w+)?$)")
_SAME_LINE = 0.01  # lines closer than this share of their frequency are one
_RECENT, _LONGER = 5, 12  # snapshots over which the trend is told
_MOVED_DB, _CREPT_DB = 3.0, 1.0


@dataclass(frozen=True, eq=False)
class Point:
    machine: str
    name: str
    sensors: tuple[tuple[Diagnosis, ...], ...]  # each axis's snapshots, oldest first
    source: Point | None = None  # another point of its machine, where the same line is louder
    echoes: tuple[str, ...] = ()  # the points that carry its line more faintly

    @cached_property
    def series(self) -> tuple[Diagnosis, ...]:
        """The running snapshots of the axis that is worst now, or all if the machine never ran."""
        running = [
            tuple(each for each in sensor if each.signal != STOPPED or each.is_raised) or sensor
            for sensor in self.sensors
        ]
        return max(running, key=lambda series: gravity(series[-1]))

    @property
    def latest(self) -> Diagnosis:
        return self.series[-1]

    @property
    def status(self) -> str:
        return self.latest.status

    @cached_property
    def verdict(self) -> str:
        """One for all axes: a fault that any names, and `normal` if one clears it and none shows impacts."""
        last = [
            next((each for each in reversed(sensor) if each.signal != STOPPED), sensor[-1])
            for sensor in self.sensors
        ]
        if faults := [each for each in last if each.is_fault]:
            return max(
                faults, key=lambda each: (each.probabilities.get(each.verdict, 0), line_size(each))
            ).verdict
        return (
            self.latest.verdict
            if self.latest.is_raised
            else min(last, key=lambda each: each.verdict == UNCERTAIN).verdict
        )

    @property
    def findings(self) -> tuple[str, ...]:
        shared = [f"Its line is louder at {self.source.name}, the likely source."] if self.source else []
        if self.echoes:
            shared.append(f"It is the likely source of the same line at {', '.join(self.echoes)}.")
        if any(sensor[-1].signal == STOPPED for sensor in self.sensors) and self.latest.signal != STOPPED:
            shared.append("The machine has since stopped.")
        return (*self.latest.findings[:1], *shared, *self.latest.findings[1:])

    @property
    def since(self) -> Diagnosis | None:
        """The first of the raised snapshots that run up to the latest; None if that is not raised."""
        return next(
            reversed(list(takewhile(lambda each: each.is_raised, reversed(self.series)))),
            None,
        )

    @property
    def trend(self) -> str:
        """Of the band that has risen most, at the latest speed."""
        if self.latest.change is None:
            return ""
        name = self.latest.change.largest[0]
        levels = [each.evidence.indicators.levels_db.get(name) for each in comparable(self.series)]
        levels_db = np.array([level for level in levels if level is not None])
        for recent in (levels_db[-_RECENT:], levels_db[-_LONGER:]):
            if len(recent) < 3:
                return ""
            # A move must have held for two snapshots, and a small one must be plainly one way.
            moves = recent[-2:] - recent[0]
            plain = (
                len(recent) > _RECENT
                and np.ptp(recent)
                and abs(np.corrcoef(range(len(recent)), recent)[0, 1]) >= 0.9
            )
            least_db = _CREPT_DB if plain else _MOVED_DB
            if moves.min() >= least_db or moves.max() <= -least_db:
                return "rising" if moves[0] > 0 else "falling"
        return "steady"

    @cached_property
    def days_to_danger(self) -> tuple[float, float] | None:
        return time_to_danger(self.series)

    @property
    def rank(self) -> tuple[int, bool, float]:
        return STATUSES.index(self.status), self.source is None, self.latest.urgency


def gravity(snapshot: Diagnosis) -> tuple[int, float]:
    return STATUSES.index(snapshot.status), snapshot.urgency


def assess(results: Sequence[Result]) -> list[Result]:
    """The results in their own order, each with the status that it and its point's earlier ones give it."""
    assessed: dict[Diagnosis, Diagnosis] = {}
    for sensors in grouped(results).values():
        for sensor in sensors:
            assessed |= dict(zip(sensor, assess_series(sensor), strict=True))
    return [assessed[each] if isinstance(each, Diagnosis) else each for each in results]


def ranked_points(assessed: Iterable[Result]) -> list[Point]:
    """Worst first."""
    points = [
        Point(machine or name, name, tuple(map(tuple, sensors)))
        for (machine, name), sensors in grouped(assessed).items()
    ]
    return sorted(
        (point for machine in by_machine(points).values() for point in _with_sources(machine)),
        key=lambda point: point.rank,
        reverse=True,
    )


def by_machine(points: Iterable[Point]) -> dict[str, list[Point]]:
    machines = defaultdict(list)
    for point in points:
        machines[point.machine].append(point)
    return dict(machines)


def grouped(results: Iterable[Result]) -> dict[tuple[str | None, str], list[list[Diagnosis]]]:
    """Each sensor's snapshots in order, by machine and point."""
    diagnoses = [result for result in results if isinstance(result, Diagnosis)]
    channels = defaultdict(list)
    for each in diagnoses:
        channels[each.file].append(each.channel)
    # A counter with leading zeros is a logger's, whereas pump1 and pump2 are different pumps.
    counted = {
        _COUNTER.sub("#", file)
        for file in channels
        if (match := _COUNTER.search(file)) and match[0][0] == "0"
    }
    sensors: dict[tuple[str | None, str], dict[tuple[int, int], list[Diagnosis]]] = defaultdict(
        lambda: defaultdict(list)
    )
    seen = Counter[tuple[object, ...]]()
    for each in sorted(diagnoses, key=lambda each: natural_order(each.file)):
        name = each.point or _implied_point(each, counted)
        if not each.point and not _are_axes(channels[each.file]):
            name += f", channel {each.channel}"
        # Files of one point and one time are its axes.
        moment = (each.machine, name, each.channel_index, each.time or each.file)
        sensors[each.machine, name][each.channel_index, seen[moment]].append(each)
        seen[moment] += 1
    return {key: [_in_order(snapshots) for snapshots in axes.values()] for key, axes in sensors.items()}


def _implied_point(snapshot: Diagnosis, counted: set[str]) -> str:
    if found := dated(snapshot.file):
        return found[1]
    if snapshot.time:
        return "all dated files"
    series = _COUNTER.sub("#", snapshot.file)
    return series if series in counted else snapshot.file


def _are_axes(channels: list[str]) -> bool:
    unnamed_three = len(channels) == 3 and all(name.isdigit() for name in channels)
    return len(channels) == 1 or unnamed_three or (len(channels) <= 3 and all(map(_AXIS.fullmatch, channels)))


def _in_order(snapshots: list[Diagnosis]) -> list[Diagnosis]:
    timed = all(snapshot.time for snapshot in snapshots)
    return sorted(snapshots, key=lambda snapshot: snapshot.time or datetime.min) if timed else snapshots


def _with_sources(points: list[Point]) -> list[Point]:
    """A fault is heard all over its machine. Of the points that share a line, the loudest is its source."""
    lines = {point: point.latest.evidence.faults[0].hz for point in points if line_size(point.latest)}
    sources = {
        point: max(
            (
                other
                for other in lines
                if abs(lines[other] / hz - 1) < _SAME_LINE and _scale(other) == _scale(point)
            ),
            key=lambda other: line_size(other.latest),
        )
        for point, hz in lines.items()
    }
    return [
        replace(point, source=sources[point])
        if sources.get(point, point) is not point
        else replace(
            point,
            echoes=tuple(other.name for other in sources if sources[other] is point and other is not point),
        )
        for point in points
    ]


def _scale(point: Point) -> str:
    return point.latest.evidence.indicators.scale
