"""Finds one signal stored twice, whole or in part, which would otherwise be trained and tested on.

A recording's fingerprint is the course of its level about each of its loudest moments. Those stay the same
wherever it is cut, and in any unit, offset or format, and a change of rate hardly moves them.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary
from zipfile import BadZipFile

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from fd.errors import InputError
from fd.signals.recording import Recording
from fd.storage import atomic

log = logging.getLogger(__name__)

# A band about a sixth of the rate: above the shaft's tone, which different recordings share, and below
# where a change of rate filters.
_BAND = np.array([1, 4, 4, -4, -10, -4, 4, 4, 1], np.float32)
_SMOOTHING = 17  # samples
_REACH = 256  # a landmark is the loudest moment this far either way
_POINTS = np.arange(-186, 187, 12)  # where its level is read; the rest of the reach is a margin
# Two levels are the same if they differ by less than a share of their own course, and than a bound.
_SAME_SHARE, _SAME_BOUND = 0.2, 0.08
_CLOSER = 8  # times, in squared distance
_ROUNDING = 1e-6  # of a squared distance
_COMPARED, _SAME_WAVEFORM = 4096, 0.995  # samples, and their correlation; a second take is far below it
_PROBES = 4  # at either end: any stretch that two recordings share holds an end of one of them
_BLOCK = 1 << 20


@dataclass(frozen=True, eq=False)
class Fingerprint:
    places: (
        np.ndarray
    )  # (landmarks,) in samples; the first is a fixed one, for recordings too short for others
    levels: np.ndarray  # (landmarks, points), the logarithm of the power less its mean, float16

    @cached_property
    def ends(self) -> np.ndarray:
        """The first and last few rows."""
        rows = np.arange(len(self.places))
        return np.union1d(rows[:_PROBES], rows[-_PROBES:])

    @cached_property
    def repetition(self) -> np.ndarray:
        """The squared distance from each of those to the landmark most like it in the same recording."""
        distances = ((self.levels[self.ends, None].astype(np.float32) - self.levels) ** 2).sum(axis=2)
        distances[abs(self.places[self.ends, None] - self.places) < _SMOOTHING] = np.inf
        return distances.min(axis=1, initial=np.inf)

    def tolerance(self, levels: np.ndarray) -> np.ndarray:
        """How near, squared, a copy of each of these of its landmarks lies.

        A signal that repeats itself resembles another take as much as itself, and a copy far more.
        """
        most = min(len(_POINTS) * _SAME_BOUND**2, float(np.median(self.repetition)) / _CLOSER)
        return np.minimum(_SAME_SHARE**2 * (levels**2).sum(axis=1), most)


_known: WeakKeyDictionary[Recording, Fingerprint] = WeakKeyDictionary()


def fingerprint(recording: Recording) -> Fingerprint:
    """Of the first channel."""
    if recording not in _known:
        samples = np.atleast_2d(recording.samples)[0]
        blocks = [_landmarks(samples, start) for start in range(0, len(samples), _BLOCK)]
        _known[recording] = Fingerprint(*map(np.concatenate, zip(*blocks, strict=True)))
    return _known[recording]


def _landmarks(samples: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
    """The places and levels of those in the block that begins `_REACH` after `start`."""
    block = samples[start : start + _BLOCK + 2 * _REACH]
    if len(block) < 2 * _REACH:
        return np.empty(0, np.int64), np.empty((0, len(_POINTS)), np.float16)
    band = np.convolve((block - block[0]) / (np.ptp(block) or 1), _BAND, "same")
    power = uniform_filter1d(uniform_filter1d(band**2, _SMOOTHING), _SMOOTHING)
    peaks = (power == maximum_filter1d(power, 2 * _REACH + 1)) & (power > np.roll(power, 1))
    places = np.flatnonzero(peaks[_REACH:-_REACH]) + _REACH
    places = places if start else np.insert(places, 0, _REACH)
    levels = np.log(power[places[:, None] + _POINTS].clip(1e-20))
    return start + places, (levels - levels.mean(axis=1, keepdims=True)).astype(np.float16)


def shared(first: Sequence[Fingerprint], second: Sequence[Fingerprint]) -> set[tuple[int, int, int]]:
    """`(i, j, lag)` wherever sample `n` of `first[i]` is sample `n + lag` of `second[j]`."""
    backward = _found_in(second, first) if first is not second else ()
    return {*_found_in(first, second), *((i, j, -lag) for j, i, lag in backward)}


def _found_in(probed: Sequence[Fingerprint], others: Sequence[Fingerprint]) -> Iterator[tuple[int, int, int]]:
    if not others:
        return
    owners = np.repeat(np.arange(len(others)), [len(other.places) for other in others])
    places = np.concatenate([other.places for other in others])
    levels = np.concatenate([other.levels for other in others]).astype(np.float32)
    squares = (levels**2).sum(axis=1)
    for i, own in enumerate(probed):
        if not len(rows := own.ends):
            continue
        probes = own.levels[rows].astype(np.float32)
        distances = (probes**2).sum(axis=1, keepdims=True) - 2 * probes @ levels.T + squares
        limits = np.minimum(own.tolerance(probes), own.repetition / _CLOSER - _ROUNDING)
        probe, hit = np.nonzero(distances < limits[:, None])
        for j, lag in set(
            zip(owners[hit].tolist(), (places[hit] - own.places[rows[probe]]).tolist(), strict=True)
        ):
            if own is not others[j] and _agree(own, others[j], lag):
                yield i, j, lag


def _agree(first: Fingerprint, second: Fingerprint, lag: int) -> bool:
    """Whether, at this lag, most of the landmarks in the stretch that both cover are the same."""
    moved = first.places + lag
    inside = (second.places.min() - 3 <= moved) & (moved <= second.places.max() + 3)
    inside[0] = abs(lag) <= 3
    order = np.argsort(second.places, kind="stable")
    nearest = order[np.searchsorted(second.places[order], moved[inside] - 3)]
    levels = first.levels[inside].astype(np.float32)
    same = ((levels - second.levels[nearest]) ** 2).sum(axis=1) < first.tolerance(levels)
    # A very regular fault repeats itself for a landmark or two.
    return same.sum() >= max(len(same) / 2, min(3, min(len(first.places), len(second.places)) - 1), 1)


def distinct(recordings: Sequence[Recording]) -> list[Recording]:
    """Each stretch of signal once. Of two recordings that share one, the shorter gives it up."""
    ranked = sorted(recordings, key=len, reverse=True)
    prints = list(map(fingerprint, ranked))
    left = {recording: range(len(recording)) for recording in recordings}
    pairs = {(i, j, lag) if i > j else (j, i, -lag) for i, j, lag in shared(prints, prints)}
    for i, j, lag in sorted(pairs):
        copy, original = ranked[i], ranked[j]
        if copy.source and copy.source == original.source and copy.channels != original.channels:
            continue  # two sensors, which the split keeps on one side
        if not _same_waveform(copy, original, lag):
            continue
        if original.label != copy.label:
            raise InputError(
                f"{original.name} ({original.label}) and {copy.name} ({copy.label}) hold the same signal "
                "under different labels. Remove the wrong one."
            )
        own = left[copy]
        rest = max(
            range(own.start, min(own.stop, -lag)),
            range(max(own.start, len(original) - lag), own.stop),
            key=len,
        )
        left[copy] = rest if len(rest) >= _REACH else range(0)
        if len(own) - len(left[copy]) > 3:
            what = "that stretch" if left[copy] else "it"
            log.warning("%s holds the same signal as %s, so %s is left out.", copy.name, original.name, what)
    return [
        recording if len(span) == len(recording) else recording.piece(span.start, span.stop)
        for recording, span in left.items()
        if span
    ]


def _same_waveform(first: Recording, second: Recording, lag: int) -> bool:
    """In all bands, where fingerprints know one. The lag may be out by a few samples, or part of one."""
    start, stop = max(0, -lag), min(len(first), len(second) - lag)
    start = max(start, (start + stop - _COMPARED) // 2)
    stop = min(stop, start + _COMPARED)
    pieces = (first.piece(start, stop), second.piece(start + lag, stop + lag))
    rows = np.stack([own.channel(0).samples for own in pieces]).astype(np.float64)
    rows = (rows - rows.mean(axis=1, keepdims=True)) * np.hanning(stop - start)
    spectra = np.fft.rfft(rows / np.linalg.norm(rows, axis=1, keepdims=True))
    correlations = 16 * np.fft.irfft(spectra[0] * spectra[1].conj(), 16 * (stop - start))
    return bool(abs(correlations[np.arange(-64, 65)]).max() > _SAME_WAVEFORM)


def save_fingerprints(
    recordings: Sequence[Recording], target: Path, more: Sequence[Fingerprint] = ()
) -> None:
    prints = [own for own in (*map(fingerprint, recordings), *more) if len(own.places)]
    with atomic(target) as draft:
        np.savez(
            draft,
            counts=np.array([len(own.places) for own in prints], np.int64),
            places=np.concatenate([np.empty(0, np.int64), *(own.places for own in prints)]),
            levels=np.concatenate([np.empty((0, len(_POINTS)), np.float16), *(own.levels for own in prints)]),
        )


def load_fingerprints(path: Path) -> list[Fingerprint]:
    try:
        with np.load(path) as stored:
            edges = np.cumsum(stored["counts"])
            columns = (np.split(stored[key], edges)[:-1] for key in ("places", "levels"))
            return list(map(Fingerprint, *columns, strict=True))
    except (ValueError, KeyError, EOFError, BadZipFile) as error:
        raise InputError(f"{path} is damaged ({error}). Copy the run again.") from error
