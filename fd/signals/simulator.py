"""The physics of a vibrating bearing: impacts at the fault frequency ring a structure, amid other noise.

Each function makes one part of a signal. `fd.signals.rig` puts them together.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq

from fd.signals.bearing import Orders

_TABLE = 4096  # points in one period of a periodic wave
_RATTLE = 6  # knocks of a broken cage each time it comes round


@dataclass(frozen=True)
class Mode:
    """One resonance of the path from the bearing to the sensor."""

    frequency_hz: float
    damping: float  # as a share of the critical damping
    gain: float = 1.0  # at the resonance


@dataclass(frozen=True)
class Defect:
    fault: str  # inner, outer, ball or cage
    slip: float = 0.0  # the share by which the cage runs slower than pure rolling would have it
    jitter: float = 0.01  # deviation of each interval between impacts, as a share of it; it accumulates
    modulation: float = 0.0  # 0 to 1: how much weaker the impacts are outside the load zone
    sharpness: float = 4.0  # of the load zone: the more clearance, the narrower it is
    scatter: float = 0.1  # deviation of the logarithm of an impact's strength
    unevenness: float = 0.0  # likewise, between the elements that take turns to strike a race
    contrast: float = 0.3  # 0 to 1: how much more weakly a ball's blow on the inner race is heard
    contact: float = 1.0  # the share of the time in which the damage is in the rolling track


def shaft_angle(
    samples: int, fs_hz: float, rpm: float, wander: float, rng: np.random.Generator
) -> np.ndarray:
    """`(samples,)` revolutions of a shaft whose speed strays by the share `wander`, over about a second."""
    knots = np.linspace(0, samples, int(4 * samples / fs_hz) + 2)
    straying = np.convolve(rng.standard_normal(len(knots) + 3), np.full(4, 0.5), "valid")
    turned = np.cumsum(1 + wander * straying) * knots[1] * rpm / 60 / fs_hz
    return np.interp(np.arange(samples), knots, turned - turned[0] + rng.random())


def impacts(defect: Defect, orders: Orders, angle: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The force, one value for each of the shaft's angles (in revolutions), with which a defect strikes."""
    rolling = orders.slipped(defect.slip)
    order = rolling.impact(defect.fault)
    count = int((angle[-1] - angle[0]) * order * 1.2) + 2
    intervals = (1 + defect.jitter * rng.standard_normal(count)) / order
    at = angle[0] + np.cumsum(intervals) - rng.random() / order
    if defect.fault == "cage":
        at = (at[:, None] + rng.exponential(0.06, (count, _RATTLE))).ravel()
    strength = rng.lognormal(0, defect.scatter, len(at))

    # An inner race carries its damage through the load zone once per turn of the shaft, and a ball once per
    # turn of the cage. Damage on the outer race stays put, and feels only the rotating load of unbalance.
    carrier = rolling.ftf if defect.fault == "ball" else 1.0
    load = np.abs(np.cos(np.pi * (carrier * at + rng.random()))) ** defect.sharpness
    strength *= 1 - defect.modulation * (1 - load)
    if defect.fault == "ball":
        strength[rng.integers(2) :: 2] *= 1 - defect.contrast
    elif defect.unevenness and defect.fault != "cage":
        strength *= np.resize(rng.lognormal(0, defect.unevenness, round(orders.bpfi + orders.bpfo)), count)
    if defect.contact < 1:  # a ball's axis drifts, and takes the damage out of the track for a few turns
        spell = np.interp(at, np.linspace(at[0], at[-1], size := int(np.ptp(at) / 3) + 2), rng.random(size))
        strength *= spell <= np.quantile(spell, defect.contact)

    inside = (at >= angle[0]) & (at < angle[-1])
    sample = np.searchsorted(angle, at[inside])
    return np.bincount(sample, strength[inside], len(angle)).astype(np.float32)


def ring(force: np.ndarray, modes: Sequence[Mode], fs_hz: float) -> np.ndarray:
    """The acceleration with which the structure answers a force, scaled to unit variance."""
    size = next_fast_len(len(force), real=True)
    frequency_hz = rfftfreq(size, 1 / fs_hz).astype(np.float32)
    response = np.zeros(len(frequency_hz), np.complex64)
    for mode in modes:
        ratio = frequency_hz / np.float32(mode.frequency_hz)
        damping = np.float32(2 * mode.damping)
        response += np.float32(mode.gain) * damping * ratio**2 / (1 - ratio**2 + 1j * damping * ratio)
    return unit_variance(irfft(rfft(force, size) * response, size)[: len(force)])


def coloured_noise(samples: int, fs_hz: float, corner_hz: float, rng: np.random.Generator) -> np.ndarray:
    """Unit-variance noise that is flat up to `corner_hz` and falls by 6 dB an octave above it."""
    size = next_fast_len(samples, real=True)
    spectrum = rng.standard_normal(2 * (size // 2 + 1), np.float32).view(np.complex64)
    spectrum /= np.sqrt(1 + (rfftfreq(size, 1 / fs_hz) / corner_hz).astype(np.float32) ** 2)
    return unit_variance(irfft(spectrum, size)[:samples])


def harmonics(cycles: np.ndarray, amplitudes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A unit-variance wave with a period of one in `cycles`, whose harmonics 1, 2, ... have `amplitudes`."""
    phases = np.exp(2j * np.pi * rng.random(len(amplitudes)))
    period = unit_variance(irfft(np.concatenate([[0], amplitudes * phases]), _TABLE))
    return period[(cycles * _TABLE).astype(np.int64) % _TABLE]


def unit_variance(samples: np.ndarray) -> np.ndarray:
    """Zero mean and unit variance, in single precision; a flat signal becomes zeros."""
    return ((samples - samples.mean()) / (samples.std() or 1.0)).astype(np.float32, copy=False)


def amplitude(decibels: float) -> float:
    return float(10 ** (decibels / 20))
