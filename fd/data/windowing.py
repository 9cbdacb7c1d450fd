"""Decides where each part's windows lie. Only their positions are stored."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fd.data.splits import TEST_SHARE, by_label
from fd.errors import InputError
from fd.signals.bearing import NORMAL
from fd.signals.recording import Machine, Recording
from fd.signals.windows import Batch, cut_at

Length = Callable[[Machine], int]
Quota = int | Mapping[str, int | None] | None  # windows per class, or for `normal` and for each `fault`

# Without a stated hop or count, a class's training windows overlap by seven eighths, within these bounds.
_FEWEST, _MOST_OVERLAPPING, _MOST = 128, 2000, 5000


@dataclass(frozen=True, eq=False)
class Cut:
    """The windows of one recording."""

    recording: Recording
    length: int
    starts: np.ndarray

    def batches(self) -> Iterator[Batch]:
        return cut_at(self.recording, self.length, self.starts)


def count_windows(cuts: Sequence[Cut]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for cut in cuts:
        counts[cut.recording.label] += len(cut.starts)
    return counts


def place(recordings: Sequence[Recording], length: Length, hop: int | None, quota: Quota) -> list[Cut]:
    """Windows `hop` apart (end to end by default), or as many as the quota says, evenly spread."""
    cuts = []
    for label, members in by_label(recordings).items():
        count = _quota(quota, label)
        if count is None:
            sizes = [length(recording.machine) for recording in members]
            cuts += [
                Cut(recording, size, np.arange(0, len(recording) - size + 1, hop or size))
                for recording, size in zip(members, sizes, strict=True)
            ]
        else:
            cuts += _spread(members, length, hop or 1, count, strict=True)
    return [cut for cut in cuts if len(cut.starts)]


def place_for_training(
    recordings: Sequence[Recording], length: Length, hop: int | None, quota: Quota
) -> list[Cut]:
    """Like `place`, but by default dense where signal is scarce and bounded where there are hours of it."""
    cuts = []
    for label, members in by_label(recordings).items():
        if hop is not None or _quota(quota, label) is not None:
            cuts += place(members, length, hop, quota)
            continue
        spans = [len(recording) / length(recording.machine) for recording in members]
        overlapping = sum(int(8 * (span - 1)) + 1 for span in spans if span >= 1)
        count = max(min(max(overlapping, _FEWEST), _MOST_OVERLAPPING), min(sum(map(int, spans)), _MOST))
        cuts += _spread(members, length, 1, count, strict=False)
    return [cut for cut in cuts if len(cut.starts)]


def thin(cuts: Sequence[Cut], most: int) -> list[Cut]:
    """About `most` windows of each class at the most, evenly spread."""
    counts = count_windows(cuts)
    thinned, passed = [], Counter[str]()
    for cut in cuts:
        label = cut.recording.label
        step = -(-counts[label] // most)
        thinned.append(replace(cut, starts=cut.starts[-passed[label] % step :: step]))
        passed[label] += len(cut.starts)
    return [cut for cut in thinned if len(cut.starts)]


def shuffle_apart(
    recordings: Sequence[Recording], length: Length, hop: int | None, quotas: tuple[Quota, Quota], seed: int
) -> tuple[list[Cut], list[Cut]]:
    """The papers' leaky way: cuts overlapping windows first, then deals them into training and test."""
    train, test = [], []
    for index, (label, members) in enumerate(by_label(recordings).items()):
        rng = np.random.default_rng([seed, index])
        train_count, test_count = (_quota(quota, label) for quota in quotas)
        if train_count is not None and test_count is None:
            test_count = max(1, round(train_count * TEST_SHARE / (1 - TEST_SHARE)))
        cuts = place_for_training(members, length, hop, train_count and train_count + (test_count or 0))
        sizes = [len(cut.starts) for cut in cuts]
        tested = rng.permutation(sum(sizes)) < (test_count or round(TEST_SHARE * sum(sizes)))
        for cut, mask in zip(cuts, np.split(tested, np.cumsum(sizes)[:-1]), strict=False):
            train.append(replace(cut, starts=cut.starts[~mask]))
            test.append(replace(cut, starts=cut.starts[mask]))
    return [cut for cut in train if len(cut.starts)], [cut for cut in test if len(cut.starts)]


def _quota(quota: Quota, label: str) -> int | None:
    return quota.get(NORMAL if label == NORMAL else "fault") if isinstance(quota, Mapping) else quota


def _spread(recordings: Sequence[Recording], length: Length, hop: int, count: int, strict: bool) -> list[Cut]:
    """`count` of the positions that lie `hop` apart in one class's recordings."""
    sizes = [length(recording.machine) for recording in recordings]
    room = [
        max(0, (len(recording) - size) // hop + 1) for recording, size in zip(recordings, sizes, strict=True)
    ]
    if strict and sum(room) < count:
        raise InputError(
            f"Class {recordings[0].label!r} has room for {sum(room)} windows, but {count} are asked for. "
            "Lower data.train_windows, data.test_windows or data.hop."
        )
    chosen = np.linspace(0, sum(room) - 1, min(count, sum(room))).round().astype(np.int64)
    edges = np.cumsum([0, *room])
    shares = np.split(chosen, np.searchsorted(chosen, edges[1:-1]))
    return [
        Cut(recording, size, (share - edge) * hop)
        for recording, size, share, edge in zip(recordings, sizes, shares, edges, strict=False)
    ]
