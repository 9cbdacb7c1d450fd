"""Orders the snapshots of each measuring point, and finds when a fault first appeared."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from fd.data.readers import natural_order
from fd.diagnosis.result import UNCERTAIN, Diagnosis, Result, in_words

_LEAST_SNAPSHOTS = 3


@dataclass(frozen=True)
class Trend:
    point: str
    snapshots: tuple[Diagnosis, ...]  # oldest first
    assumed: bool  # no manifest says that the files are of one point

    @property
    def timed(self) -> bool:
        return all(snapshot.time for snapshot in self.snapshots)

    @property
    def onset(self) -> Diagnosis | None:
        """The first fault that the next clear verdict confirms, or that none has followed yet."""
        clear = [snapshot for snapshot in self.snapshots if snapshot.verdict != UNCERTAIN]
        pairs = zip(clear, [*clear[1:], *clear[-1:]], strict=True)
        return next(
            (snapshot for snapshot, following in pairs if snapshot.is_fault and following.is_fault), None
        )

    @property
    def summary(self) -> str:
        onset, faults = self.onset, [snapshot for snapshot in self.snapshots if snapshot.is_fault]
        unsure = sum(snapshot.verdict == UNCERTAIN for snapshot in self.snapshots)
        sentences = []
        if onset:
            since = self.snapshots[self.snapshots.index(onset) :]
            start = (
                "The fault is there from the first snapshot,"
                if onset is self.snapshots[0]
                else "The fault first appeared in"
            )
            sentences.append(
                f"{start} {_when(onset)}: {in_words(onset.verdict)}. From then on, "
                f"{sum(snapshot.is_fault for snapshot in since)} of {len(since)} snapshots show a fault."
            )
            before = reversed(self.snapshots[: -len(since)])
            if signs := list(takewhile(lambda each: onset.verdict in each.evidence.standing, before)):
                sentences.append(f"Its lines already stood out in {_when(signs[-1])}.")
        if faults and faults[0] is not onset:
            sentences.append(f"An alarm in {_when(faults[0])} was not confirmed by the next snapshot.")
        if not faults and unsure < len(self.snapshots):
            sentences.append(f"No bearing-fault pattern found in {len(self.snapshots) - unsure} snapshots.")
        if unsure:
            sentences.append(f"Uncertain: {unsure} of {len(self.snapshots)}.")
        return " ".join(sentences)


def trends(results: Iterable[Result]) -> list[Trend]:
    """One for each point and channel with enough snapshots.

    Files without a stated point are taken for one if they have times, or else if they share a folder.
    """
    series: dict[tuple[str, int], list[Diagnosis]] = {}
    for result in results:
        if isinstance(result, Diagnosis):
            point = result.point or (
                "all dated files" if result.time else f"folder {Path(result.file).parent}"
            )
            series.setdefault((point, result.channel_index), []).append(result)
    points = [point for point, _ in series]
    found = []
    for (point, _), snapshots in series.items():
        snapshots.sort(key=lambda snapshot: natural_order(snapshot.file))
        if all(snapshot.time for snapshot in snapshots):
            snapshots.sort(key=lambda snapshot: snapshot.time)  # type: ignore[arg-type, return-value]
        name = f"{point}, channel {snapshots[0].channel}" if points.count(point) > 1 else point
        if len(snapshots) >= _LEAST_SNAPSHOTS:
            found.append(Trend(name, tuple(snapshots), assumed=snapshots[0].point is None))
    return found


def _when(snapshot: Diagnosis) -> str:
    name = Path(snapshot.file).name
    return f"{name} ({snapshot.time.isoformat(' ', 'seconds')})" if snapshot.time else name
