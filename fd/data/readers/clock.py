"""Finds the sampling rate, and any gap, in a time or index column."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from fd.data.readers.channel import BLOCK, RATE_TOLERANCE, Channel
from fd.data.readers.names import LONGEST_BARE_STEP, SECONDS, plain, roundest
from fd.errors import InputError

_HALF_DAY_S = 43200
_UNEVEN_SHARE = 0.1  # with more odd steps than this, the stamps wander; with fewer, samples were lost


@dataclass(frozen=True)
class Timing:
    fs_hz: float | None = None
    tolerance: float = 0.0  # how far off the rate may be, as a share
    doubt: str = ""  # why there is no rate
    uneven: bool = False


def counts(values: np.ndarray) -> bool:
    """Whether the values run one way, as a clock or a counter does and vibration never does."""
    steps = np.diff(values[np.isfinite(values)])
    fewer, more = sorted([int((steps > 0).sum()), int((steps < 0).sum())])
    return len(steps) >= 7 and more > 20 * fewer


def timing(clock: Channel, is_index: bool = False) -> Timing:
    """The rate that the column gives. Raises at the first gap, which no stated rate would mend."""
    label = f"the {'index' if is_index else 'time'} column" + (f" {clock.name!r}" if clock.name else "")
    span, shortest, longest, odd, gap = 0.0, np.inf, 0.0, 0, ""
    marks = [(0, 0.0)]  # (sample, time since the start) at some places along the file
    for start in range(0, clock.length - 1, BLOCK):
        stored = clock.read(start, min(start + BLOCK + 1, clock.length))
        times = stored.astype(np.float64)
        if not np.isfinite(times).all():
            place = clock.place(start + int(np.isfinite(times).argmin()))
            raise InputError(f"{clock.source}, {place}: {label} has no valid value. Export the file again.")
        steps = np.diff(times)
        if clock.unit == "s":  # a time of day starts again at midnight, or at one o'clock
            wrapped = (steps < 0) & (steps % _HALF_DAY_S < 1.5) & (times[:-1] < 2 * _HALF_DAY_S)
            steps[wrapped] %= _HALF_DAY_S
        jumps = _jumps(stored, steps)
        if len(jumps) and not gap:
            at = int(jumps[0])
            cause = "runs backwards" if steps[at] < 0 else "has a gap"
            place = clock.place(start + at + 1)
            gap = f"{place}: {label} {cause}, from {times[at]:.15g} to {times[at + 1]:.15g}"
        odd += len(jumps)
        for part in np.array_split(steps, min(16, len(steps))):
            span += part.sum()
            marks.append((marks[-1][0] + len(part), span))
        shortest, longest = min(shortest, steps.min()), max(longest, steps.max())
    if gap and (odd <= _UNEVEN_SHARE * clock.length or span < 0):
        raise InputError(f"{clock.source}, {gap}. Export one unbroken stretch, oldest sample first.")
    samples, elapsed = np.array(marks).T
    drift = np.abs(elapsed - span * samples / max(1, clock.length - 1)).max()
    if gap or drift > max(2 * longest, 1e-3 * span):
        return Timing(doubt=f"it is unevenly sampled according to {label}", uneven=True)
    if is_index:
        return Timing()
    if span <= 0 or longest - shortest > RATE_TOLERANCE * span:
        return Timing(doubt=f"{label} has too few digits to give the sampling rate")
    step = span / (clock.length - 1)
    unit_s = _unit_s(clock, step)
    if unit_s is None:
        return Timing(doubt=f"{label} steps by {step:g} but names no unit, as `time (ms)` would")
    tolerance = 1.01 * (longest - shortest) / span + 1e-9
    return Timing(roundest(1 / (step * unit_s), tolerance), tolerance)


def _jumps(times: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Where a step is negative, or longer than the usual one by more than rounding explains."""
    forward = steps[steps > 0]
    tick = np.median(forward[:: 1 + len(forward) // 9973]) if len(forward) else 0.0
    long = np.flatnonzero(steps > 1.5 * tick)
    # Rounding lengthens steps again and again, so one or two among equal steps are lost samples.
    if len(long) > 2 or (len(long) and not np.allclose(np.delete(steps, long), tick, rtol=0.01, atol=0)):
        long = long[steps[long] > tick + 1.01 * _resolution(times, long + 1)]
    return np.union1d(long, np.flatnonzero(steps < 0))


def _resolution(times: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The worth of the last digit of `times[at]`, whether decimals or significant digits were fixed."""
    some = np.concatenate([times[:32], times[len(times) // 2 :][:32], times[-32:]])
    printed = [Decimal(f"{time:.15g}").normalize().as_tuple() for time in some.tolist() if time]
    last = min((int(number.exponent) for number in printed), default=0)
    digits = max((len(number.digits) for number in printed), default=1)
    leading = np.floor(np.log10(np.abs(times[at].astype(np.float64)) + 1e-300))
    return np.maximum(10.0 ** np.maximum(last, leading - digits + 1), np.abs(np.spacing(times[at])))


def _unit_s(clock: Channel, step: float) -> float | None:
    """The column's unit in seconds: as named, or the only one that makes sense of its values."""
    if clock.unit:
        return SECONDS.get(plain(clock.unit))
    first = clock.head(1)[0]
    since_1970 = [unit_s for unit_s in (1e-3, 1e-6, 1e-9) if 1e9 < first * unit_s < 4e9]
    if since_1970:
        return since_1970[0]
    return 1.0 if step < LONGEST_BARE_STEP else None
