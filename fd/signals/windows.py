"""Cuts recordings into windows, as views."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fd.signals.recording import Machine, Recording

_BATCH_SAMPLES = 1 << 19


@dataclass(frozen=True, eq=False)
class Batch:
    """Windows of one class from one machine."""

    samples: np.ndarray  # (batch, samples) or (batch, channels, samples), float32
    machine: Machine
    label: str = ""
    source: str = ""  # the recording that they are cut or derived from; empty if none
    starts: np.ndarray | None = None  # (batch,) where each window begins in `source`


def cut(recording: Recording, length: int, hop: int | None = None) -> Iterator[Batch]:
    """Every whole window of `length` samples, `hop` apart (by default end to end), in bounded batches."""
    yield from cut_at(recording, length, np.arange(0, len(recording) - length + 1, hop or length))


def cut_at(recording: Recording, length: int, starts: np.ndarray) -> Iterator[Batch]:
    """The windows that begin at `starts`. Only the batch in hand is copied."""
    size = max(1, _BATCH_SAMPLES // length)
    for first in range(0, len(starts), size):
        chosen = starts[first : first + size]
        samples = np.moveaxis(sliding_window_view(recording.samples, length, axis=-1), -2, 0)[chosen]
        yield Batch(samples, recording.machine, recording.label, recording.name, chosen + recording.start)


def spread(recording: Recording, length: int, most: int, overlap: float = 0.0) -> list[Recording]:
    """Up to `most` pieces of `length` samples, spread evenly from end to end. A shorter recording is one."""
    spare = max(0, len(recording) - length)
    count = min(most, 1 + int(spare / (length * (1 - overlap))))
    return [recording.piece(start, start + length) for start in np.linspace(0, spare, count).astype(int)]


def common_period(machine: Machine) -> int:
    """The GAF paper's window: the rate over the gcd of the three fault frequencies, each rounded to 10 Hz."""
    assert machine.rpm is not None and machine.orders is not None
    orders = (machine.orders.bpfi, machine.orders.bpfo, machine.orders.bsf)
    tens = [max(1, round(order * machine.rpm / 600)) for order in orders]
    return round(machine.fs_hz / (10 * math.gcd(*tens)))
