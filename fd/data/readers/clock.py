"""Finds the sampling rate, and any gap, in a time or index column."""

from decimal import Decimal

import numpy as np

from fd.data.readers.channel import BLOCK, RATE_TOLERANCE, Channel, same_rate
from fd.data.readers.names import LONGEST_BARE_STEP, SECONDS, plain, roundest
from fd.errors import InputError

_HALF_DAY_S = 43200
_UNEVEN_SHARE = 0.1  # with more odd steps than this, the stamps wander; with fewer, samples were lost


def counts(values: np.ndarray) -> bool:
    """Whether the values run one way, as a clock or a counter does and vibration never does."""
    steps = np.diff(values[np.isfinite(values)])
    fewer, more = sorted([int((steps > 0).sum()), int((steps < 0).sum())])
    return len(steps) >= 7 and more > 20 * fewer


def rate(clock: Channel, header_hz: float | None, is_index: bool = False) -> tuple[float | None, str]:
    """The rate by the column and the header, or why there is none. Raises at a gap, which no rate mends."""
    label = f"the {'index' if is_index else 'time'} column" + (f" {clock.name!r}" if clock.name else "")
    span, shortest, longest, odd, gap = 0.0, np.inf, 0.0, 0, ""
    marks = [(0, 0.0)]  # (sample, time since the start) at some places along the file
    for start in range(0, clock.length - 1, BLOCK):
        stored = clock.read(start, min(start + BLOCK + 1, clock.length))
        times = stored.astype(np.float64, copy=False)
        if not (valid := np.isfinite(times)).all():
            raise InputError(f"{clock.place(start + int(valid.argmin()))}: {label} has no value. Fill it in.")
        steps = np.diff(times)
        if clock.unit == "s" and steps.min() < 0:  # a time of day wraps at midnight, or at one o'clock
            wrapped = (steps < 0) & (steps % _HALF_DAY_S < 1.5) & (times[:-1] < 2 * _HALF_DAY_S)
            steps[wrapped] %= _HALF_DAY_S
        jumps = _jumps(stored, steps)
        if len(jumps) and not gap:
            at = int(jumps[0])
            cause = "runs backwards by" if steps[at] < 0 else "has a gap of"
            gap = f"{clock.place(start + at + 1)}: {label} {cause} {abs(steps[at]):g}"
        odd += len(jumps)
        for part in np.array_split(steps, min(16, len(steps))):
            span += part.sum()
            marks.append((marks[-1][0] + len(part), span))
        shortest, longest = min(shortest, steps.min()), max(longest, steps.max())
    if gap and (odd <= _UNEVEN_SHARE * clock.length or span < 0):
        raise InputError(f"{gap}. Export one unbroken stretch, oldest sample first.")
    samples, elapsed = np.array(marks).T
    drift = np.abs(elapsed - span * samples / max(1, clock.length - 1)).max()
    if gap or drift > max(2 * longest, 1e-3 * span):
        return None, f"it is unevenly sampled according to {label}"
    if is_index:
        return header_hz, clock.no_rate
    if span <= 0 or longest - shortest > RATE_TOLERANCE * span:
        return header_hz, f"{label} has too few digits to give the sampling rate"
    step = span / (clock.length - 1)
    since_1970 = (unit_s for unit_s in (1e-3, 1e-6, 1e-9) if 1e9 < clock.head(1)[0] * unit_s < 4e9)
    unnamed_s = next(since_1970, 1.0 if step < LONGEST_BARE_STEP else None)  # the only unit that makes sense
    if not (unit_s := SECONDS.get(plain(clock.unit)) if clock.unit else unnamed_s):
        return header_hz, f"{label} steps by {step:g} but names no unit, as `time (ms)` would"
    tolerance = 1.01 * (longest - shortest) / span + 1e-9
    fs_hz = roundest(1 / (step * unit_s), tolerance)
    if header_hz and not same_rate(header_hz, fs_hz):
        return None, f"its header says {header_hz:g} Hz but its time column {fs_hz:g} Hz"
    return header_hz if header_hz and abs(fs_hz / header_hz - 1) < 2 * tolerance else fs_hz, ""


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
    printed = [Decimal(f"{own:.15g}").normalize().as_tuple() for own in some if own]
    last = min((int(number.exponent) for number in printed), default=0)
    digits = max((len(number.digits) for number in printed), default=1)
    leading = np.floor(np.log10(np.abs(times[at].astype(np.float64)) + 1e-300))
    return np.maximum(10.0 ** np.maximum(last, leading - digits + 1), np.abs(np.spacing(times[at])))
