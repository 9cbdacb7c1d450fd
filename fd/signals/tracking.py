"""Follows the shaft speed through a recording that has no tachometer.

Every line that the rotation causes moves by the same share as the speed. Within a short frame, the right
acceleration makes the lines sharpest; between frames, a change of speed shifts their pattern on a logarithmic
axis. A profile is believed only if it leaves the whole recording's lines clearly sharper than they were.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, uniform_filter1d

from fd.signals.envelope import envelopes
from fd.signals.recording import LEAST_CHANGE, Recording, SpeedProfile
from fd.signals.shaft import mains_offset
from fd.signals.windows import spread

_BANDS = ((0.03, 1.0), (0.4, 1.0), (0.1, 0.4))
_TOP_ORDER = 20
_POINTS = 4 * _TOP_ORDER  # of a trace, in one stated revolution
_FRAME = 16  # revolutions
_LEAST_REVOLUTIONS = 10
_BLOCK = 512  # revolutions handled at once
_PROBES = 4
_AT_ONCE = 1 << 15  # points of the frames in hand, which then stay in the processor's cache
_SLOPES = 0.03 * np.sinh(np.linspace(-1.7, 1.7, 27)) / math.sinh(1.7)  # of the log speed, per revolution
_STEP = 0.002  # of the logarithmic axis
_ORDERS = np.exp(np.arange(math.log(0.8), math.log(_TOP_ORDER), _STEP))
_SIZE = 2048  # holds that axis and the largest shift
_TURNS = np.exp(2j * np.pi * np.arange(_SIZE) / _SIZE).astype(np.complex64)
_NOISE = 2.5  # heights up to this many floors are no lines
_WIDEST = 1.8  # the fastest speed over the slowest
_LEAST_MATCH = 0.4  # the correlation of two patterns that show the same lines
_UNMOVED = 0.9  # lines that keep this much of their sharpness when frames are averaged have stayed put
_LEAST_GAIN, _LEAST_RATIO = 2.0, 1.1  # in sharpness: more than fitting a profile to noise achieves


def find_profile(recording: Recording) -> SpeedProfile | None:
    """None if the speed is steady, or leaves no lines to follow. The profile's mean is the stated speed."""
    assert recording.rpm is not None
    per_revolution = recording.fs_hz * 60 / recording.rpm
    if len(recording) < _LEAST_REVOLUTIONS * per_revolution:
        return None
    quick = True
    if len(recording) > _BLOCK * per_revolution:
        probes = spread(recording, round(_BLOCK / _PROBES * per_revolution), _PROBES)
        stretches = [_Traces.of(probe) for probe in probes]
        if not (quick := any(map(_follow, stretches))) and not _differ(stretches):
            return None
    traces = _follow(_Traces.of(recording), quick)
    if traces is None:
        return None
    speed = np.exp(traces.log_speed)
    seconds = recording.start / recording.fs_hz + traces.knots * 60 / recording.rpm
    return SpeedProfile(seconds, recording.rpm * speed / speed.mean())


@dataclass(frozen=True, eq=False)
class _Traces:
    """The signal and three of its envelopes at a low rate, with a guess at the speed."""

    values: np.ndarray  # (4, points)
    knots: np.ndarray  # evenly spaced times, in stated revolutions
    log_speed: np.ndarray  # at the knots

    @classmethod
    def of(cls, recording: Recording) -> _Traces:
        assert recording.rpm is not None
        revolutions = recording.seconds * recording.rpm / 60
        edges = np.linspace(0, len(recording), math.ceil(revolutions / _BLOCK) + 1).astype(int)
        values = np.concatenate([_slow(recording.piece(*span)) for span in pairwise(edges)], axis=1)
        knots = np.linspace(0, (values.shape[1] - 1) / _POINTS, int(revolutions) + 1)
        return cls(values, knots, np.zeros(len(knots)))

    def frames(
        self,
        revolutions: float,
        hop: float,
        slopes: np.ndarray | float = 0.0,
        keep: Callable[[np.ndarray], np.ndarray] = np.asarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The times of frames that span so many turns, and their lines, two to a bin.

        The lines are `(frames, 4, bins)`, or `(frames, slopes, 4, bins)` for several accelerations. `keep`
        reduces them a few frames at a time, which bounds the memory.
        """
        angle = cumulative_trapezoid(np.exp(self.log_speed - self.log_speed.mean()), self.knots, initial=0)
        revolutions = min(revolutions, angle[-1])
        centres = np.linspace(0, angle[-1] - revolutions, math.ceil((angle[-1] - revolutions) / hop) + 1)
        centres += revolutions / 2
        offsets = np.linspace(-0.5, 0.5, round(revolutions * _POINTS * 0.6)) * revolutions
        offsets = offsets - np.multiply.outer(slopes, offsets**2 / 2)
        size = max(1, _AT_ONCE // offsets.size)
        chunks = (centres[first : first + size] for first in range(0, len(centres), size))
        lines = [
            keep(self._lines(np.interp(np.add.outer(own, offsets), angle, self.knots))) for own in chunks
        ]
        return np.interp(centres, angle, self.knots), np.concatenate(lines)

    def _lines(self, times: np.ndarray) -> np.ndarray:
        places, size = times * _POINTS, times.shape[-1]
        below = np.minimum(places.astype(np.intp), self.values.shape[1] - 2)
        frames = self.values.take(below, axis=1)
        frames += (self.values.take(below + 1, axis=1) - frames) * (places - below).astype(np.float32)
        spectra = rfft(frames * _hann(size), 2 * next_fast_len(size, True))
        amplitudes = np.abs(spectra[..., : int(spectra.shape[-1] * _TOP_ORDER / (0.3 * _POINTS))])
        levels = np.log(amplitudes + np.float32(1e-9))
        # The mean logarithm over five orders is a floor that a few lines do not lift.
        levels -= uniform_filter1d(levels, levels.shape[-1] // 4, axis=-1) + np.float32(
            math.log(1.1 * _NOISE)
        )
        return np.moveaxis(np.maximum(levels, 0), 0, -2)

    def sharpness(self) -> float:
        """Of the lines that keep their place throughout, in long frames."""
        lines = self.frames(4 * _FRAME, 2 * _FRAME)[1]
        return float(_sharpness(lines.mean(axis=0)))

    def moved(self, times: np.ndarray, change: np.ndarray) -> _Traces:
        """With the log speed changed at those times; the change runs on straight to both ends."""
        if len(times) > 2:
            ends = [
                np.polyval(np.polyfit(times[end], change[end], 1), self.knots[at])
                for end, at in ((slice(3), 0), (slice(-3, None), -1))
            ]
            times, change = np.r_[0, times, self.knots[-1]], np.r_[ends[0], change, ends[1]]
        return replace(self, log_speed=self.log_speed + np.interp(self.knots, times, change))


@lru_cache(maxsize=16)
def _hann(size: int) -> np.ndarray:
    return np.hanning(size).astype(np.float32)


def _slow(block: Recording) -> np.ndarray:
    """`(4, points)` traces, whitened, and without the lines of the mains, which stay put."""
    assert block.rpm is not None
    pulsing, revolutions = envelopes(block.samples[None], block.machine, _TOP_ORDER * 1.2, _BANDS)
    centred = block.samples - block.samples.mean()
    size = next_fast_len(len(block), real=True)
    spectra = np.zeros((4, int(_TOP_ORDER * 1.2 * revolutions)), np.complex64)
    plain = rfft(centred / (np.abs(centred).max() or 1), size)[: spectra.shape[1]]
    spectra[0, : len(plain)], spectra[1:] = plain, rfft(pulsing[0])[:, : spectra.shape[1]]
    magnitude = np.abs(spectra) + np.float32(1e-6)
    floor = np.exp(uniform_filter1d(np.log(magnitude), int(2 * revolutions), axis=-1))
    hz = np.arange(1, spectra.shape[1] + 1) * block.fs_hz / size
    hum = mains_offset(hz, 1) * hz < 0.001 * hz + 2 / block.seconds
    spectra /= np.where(hum, np.maximum(magnitude, floor), floor)
    spectra[:, : int(0.5 * revolutions)] = 0
    return irfft(spectra, round(revolutions * _POINTS))[:, : round(block.seconds * block.rpm / 60 * _POINTS)]


def _follow(steady: _Traces, quick: bool = True) -> _Traces | None:
    """`quick` allows for changes that smear the lines even within a frame."""
    lines = steady.frames(2 * _FRAME, 2 * _FRAME)[1]
    if len(lines) > 2 and _sharpness(lines.mean(axis=0)) > _UNMOVED * _sharpness(lines).mean():
        return None
    starts = [steady]
    if quick and np.ptp((accelerated := _by_sharpness(steady)).log_speed) > LEAST_CHANGE:
        starts.append(accelerated)
    guesses = starts[1:]
    for traces in starts:
        traces = _frame_by_frame(traces)
        for revolutions in (0.75 * _FRAME, _FRAME):
            guesses.append(traces := _against_the_rest(traces, revolutions))
    # Frames without lines lead the guess astray without bound.
    guesses = [traces for traces in guesses if np.ptp(traces.log_speed) <= math.log(_WIDEST)] or [steady]
    sharpness = [traces.sharpness() for traces in guesses]
    best = guesses[int(np.argmax(sharpness))]
    clear = max(sharpness) > _LEAST_RATIO * steady.sharpness() + _LEAST_GAIN
    # A bearing's own jitter can be followed too, but moves the profile only briefly.
    lasting = np.ptp(np.quantile(best.log_speed, [0.1, 0.9])) > 0.8 * LEAST_CHANGE
    return best if clear and lasting else None


def _by_sharpness(traces: _Traces) -> _Traces:
    """Integrates the accelerations at which each frame's lines are sharpest."""
    times, scores = traces.frames(_FRAME, _FRAME / 2, _SLOPES, _sharpness)
    slopes = np.interp(_peaks(scores - 10 * np.abs(_SLOPES)), np.arange(len(_SLOPES)), _SLOPES)
    slopes = np.interp(traces.knots, times, slopes)
    return replace(traces, log_speed=cumulative_trapezoid(slopes, traces.knots, initial=0))


def _frame_by_frame(traces: _Traces) -> _Traces:
    """Aligns each frame with those before it."""
    times, lines = traces.frames(_FRAME, _FRAME / 4)
    steps = np.arange(-25, 26)
    patterns = (pattern for own in _batched(lines) for pattern in _pattern(own))
    memory, shifts = next(patterns), [0]
    for pattern in patterns:
        match = _matches(memory, pattern)[(shifts[-1] + steps) % _SIZE]
        shifts.append(shifts[-1] + int(steps[(match - 0.004 * (match.max() + 1) * np.abs(steps)).argmax()]))
        memory = 0.9 * memory + pattern * _TURNS[np.arange(_SIZE // 2 + 1) * shifts[-1] % _SIZE]
    return traces.moved(times, gaussian_filter1d(_STEP * np.array(shifts), 0.7, mode="nearest"))


def _against_the_rest(traces: _Traces, revolutions: float) -> _Traces:
    """Aligns each frame, which must be nearly right already, with all the others."""
    times, lines = traces.frames(revolutions, revolutions / 3)
    steps = np.arange(-15, 16)
    whole = _pattern(lines.sum(axis=0))
    matches = np.concatenate([_matches(whole - own, own)[:, steps] for own in map(_pattern, _batched(lines))])
    return traces.moved(times, _STEP * (_peaks(matches - 1e-3 * np.abs(steps)) + steps[0]))


def _batched(lines: np.ndarray) -> list[np.ndarray]:
    return np.array_split(lines, math.ceil(len(lines) * _SIZE / _AT_ONCE))


def _differ(probes: list[_Traces]) -> bool:
    """Whether the speed changes from one of these stretches to another."""
    patterns = [_pattern(probe.frames(2 * _FRAME, _FRAME)[1].mean(axis=0)) for probe in probes]
    near = round(LEAST_CHANGE / _STEP)
    for first, second in combinations(patterns, 2):
        matches = (_matches(*pair) for pair in ((first, second), (first, first), (second, second)))
        match, own, other = (each - each.mean() for each in matches)
        if np.roll(match, near).argmax() > 2 * near and match.max() > _LEAST_MATCH * math.sqrt(
            own[0] * other[0]
        ):
            return True
    return False


def _sharpness(lines: np.ndarray) -> np.ndarray:
    """Of `(..., 4, bins)` lines. Smearing keeps a line's power, and hardly touches those at low orders."""
    weights = np.minimum(np.linspace(0, _TOP_ORDER / 6, lines.shape[-1], dtype=np.float32), 1)
    heights = np.exp(lines) - 1
    return np.cbrt((heights * heights * heights) @ weights**3).sum(axis=-1)


def _pattern(lines: np.ndarray) -> np.ndarray:
    """The transform of frames' `(..., 4, bins)` lines on the logarithmic axis."""
    places = np.minimum(_ORDERS * lines.shape[-1] / _TOP_ORDER, lines.shape[-1] - 1 - 1e-6)
    below = places.astype(np.intp)
    low, high, share = lines[..., below], lines[..., below + 1], (places - below).astype(np.float32)
    # A line at a low order is wide on this axis and says little about the speed.
    return rfft((low + (high - low) * share) * np.sqrt(np.minimum(_ORDERS, 8), dtype=np.float32), _SIZE)


def _matches(reference: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    """`(..., _SIZE)`: how well the patterns agree if the second is that many steps faster."""
    return irfft((reference.conj() * pattern).sum(axis=-2))


def _peaks(scores: np.ndarray) -> np.ndarray:
    """Where each row of `(frames, choices)` peaks, between the choices, with help from its neighbours."""
    loose = np.pad(gaussian_filter1d(maximum_filter1d(scores, 5, axis=1), 1.5, axis=1), ((1, 1), (0, 0)))
    scores = scores + 0.4 * (loose[:-2] + loose[2:])
    best = scores.argmax(axis=1).clip(1, scores.shape[1] - 2)
    left, middle, right = np.take_along_axis(scores, best[:, None] + np.arange(-1, 2), axis=1).T
    return best + ((right - left) / np.maximum(2 * (2 * middle - left - right), 1e-9)).clip(-1, 1)
