"""Cross-validation folds in which no held-out window shares a sample with a training window."""

from typing import NamedTuple

import numpy as np


class Fold(NamedTuple):
    train: np.ndarray  # row indexes
    held: np.ndarray


def purged_folds(labels: np.ndarray, spans: np.ndarray, count: int) -> list[Fold]:
    """Holds out each row once, as part of an unbroken run of its class's windows.

    `spans` is `(rows, 3)`: source, first sample, end. Rows without a source (-1) overlap nothing, and are
    shared out by themselves, so that every fold holds real rows too.
    """
    assigned = np.empty(len(labels), dtype=np.int64)
    in_time = np.lexsort((spans[:, 1], spans[:, 0]))
    groups = (2 * labels + (spans[:, 0] < 0))[in_time]
    for group in np.unique(groups):
        rows = in_time[groups == group]
        assigned[rows] = np.arange(len(rows)) * count // len(rows)
    held = [assigned == fold for fold in range(count)]
    return [Fold(np.flatnonzero(~mask & ~_overlapping(spans, mask)), np.flatnonzero(mask)) for mask in held]


def _overlapping(spans: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Which rows share a sample with a held row."""
    sourced = spans[:, 0] >= 0
    # With the sources laid end to end, a window meets every held one that starts before it ends, but for
    # those that end before it starts.
    starts, ends = (spans[:, 1:].astype(np.int64) + spans[:, :1] * (np.ptp(spans[:, 1:]).item() + 1)).T
    begun = np.searchsorted(np.sort(starts[held & sourced]), ends, side="left")
    over = np.searchsorted(np.sort(ends[held & sourced]), starts, side="right")
    return sourced & (begun > over)
