"""The classical condition indicators, which stand beside every verdict and depend on no model."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from fd.diagnosis.spectrum import LOBE, Spectrum
from fd.signals.recording import Recording
from fd.signals.windows import spread

VELOCITY_BAND_HZ = (10.0, 1000.0)  # the band of machine vibration standards
# The standards start at 2 Hz for shafts under 600 rpm. Those just over it must not lose their 1x either.
_SLOW_RPM, _SLOW_LOW_HZ = 750.0, 2.0
_FRAME_REVOLUTIONS = 10
_RINGING_ORDER = 15  # impacts ring above this; below it the shaft's tones would hide them
_BLOCK = 1 << 20
_G = 9806.65
# Millimetres per second squared, and per second, in one of each unit.
_ACCELERATIONS = {"g": _G, "mg": _G / 1000, "m/s2": 1000.0, "mm/s2": 1.0}
_VELOCITIES = {"m/s": 1000.0, "mm/s": 1.0, "in/s": 25.4}
UNITS = (*_ACCELERATIONS, *_VELOCITIES)


VELOCITY, IMPULSIVENESS = "velocity", "impulsiveness"
# What the shaft's harmonics stand for, and those that each takes in.
SHAFT_FAULTS = {"unbalance": (1,), "misalignment": (2,), "looseness": (3, 4, 5, 6, 7, 8)}
_FIRST_EDGE_HZ = 400.0  # of the octave bands
_LEAST_BINS = 30  # in a band, for its level to be steady
_VELOCITY_SECONDS = 0.5  # likewise for the velocity, most of which lies in a few bins


@dataclass(frozen=True)
class Indicators:
    rms: float  # in `unit`, about the mean
    unit: str | None
    kurtosis: float  # 3 for Gaussian noise
    crest_factor: float
    velocity_rms_mm_s: float | None  # None if the unit is not known
    velocity_band_hz: tuple[float, float] | None  # as measured: the rate and the length may narrow it
    shaft_shares: dict[str, float]  # of the velocity RMS, at the harmonics of each of SHAFT_FAULTS
    levels_db: dict[str, float]  # what a baseline is made of; only their changes mean anything

    @property
    def scale(self) -> str:
        """Levels can be compared where this is the same."""
        unit = known_unit(self.unit)
        return "acceleration" if unit in _ACCELERATIONS else VELOCITY if unit else self.unit or ""


def is_level(name: str) -> bool:
    """Whether an entry of `levels_db` is the level in a band."""
    return name == VELOCITY or name.endswith("Hz")


def millimetres(unit: str | None) -> float | None:
    """Millimetres per second, or per second squared, in one of the unit."""
    return (_ACCELERATIONS | _VELOCITIES).get(known_unit(unit) or "")


def measure(recording: Recording, whole: Spectrum, steady: Spectrum, kurtosis: float) -> Indicators:
    """`whole` is its spectrum up to half the rate, and `steady` that at a steady speed."""
    samples = recording.samples
    mean = samples.mean(dtype=np.float64)
    second = fourth = 0.0
    for start in range(0, len(samples), _BLOCK):
        squares = (samples[start : start + _BLOCK].astype(np.float64) - mean) ** 2
        second += squares.sum() / len(samples)
        fourth += float(squares @ squares) / len(samples)
    rms = float(np.sqrt(second))
    peak = float(max(samples.max() - mean, mean - samples.min()))

    usable, scale = whole.below(steady.hz[-1]), millimetres(recording.unit)
    band_hz = velocity_band(usable, recording)
    velocity = float(velocity_power(usable, recording.unit, band_hz[0]).sum())
    shaft = _shaft_powers(recording, steady, band_hz[0])
    powers = _band_powers(whole, recording.fs_hz / 2, recording.seconds)
    if velocity and recording.seconds >= _VELOCITY_SECONDS:
        powers |= {VELOCITY: velocity, **shaft}
    levels_db = {
        name: 10 * math.log10(power * (scale or 1) ** 2) for name, power in powers.items() if power > 0
    }
    measured = scale is not None and band_hz[0] < band_hz[1]
    return Indicators(
        rms,
        recording.unit,
        float(fourth / second**2),
        peak / rms,
        math.sqrt(velocity) * (scale or 0) if measured else None,
        band_hz if measured else None,
        {name: min(1.0, math.sqrt(power / velocity)) for name, power in shaft.items() if velocity},
        levels_db | {IMPULSIVENESS: 20 * math.log10(max(kurtosis, 3))},
    )


def _band_powers(whole: Spectrum, top_hz: float, seconds: float) -> dict[str, float]:
    """In octaves up to half the rate. The edges are the same at every rate, so that rates can be mixed."""
    first = min(0, math.floor(math.log2(top_hz / _FIRST_EDGE_HZ)) - 3)
    edges = [_FIRST_EDGE_HZ * 2.0**octave for octave in range(first, 14)]
    edges = [0.0, *(edge for edge in edges if _LEAST_BINS / seconds <= edge <= top_hz / 1.2)]
    powers = {f"{low:g} to {high:g} Hz": whole.between(low, high) for low, high in pairwise(edges)}
    return powers | {f"{edges[-1]:g} to {top_hz:g} Hz": whole.between(edges[-1], 2 * top_hz)}


def _shaft_powers(recording: Recording, steady: Spectrum, low_hz: float) -> dict[str, float]:
    """Of the velocity at the shaft's harmonics, if the spectrum resolves them."""
    shaft_hz = (recording.rpm or 0) / 60
    if len(steady.hz) < 2 or shaft_hz < 2 * LOBE * steady.hz[1]:
        return {}
    power, orders = velocity_power(steady, recording.unit, low_hz), steady.hz / shaft_hz
    near = np.abs(orders - np.rint(orders)) * shaft_hz <= LOBE * steady.hz[1]
    # What the floor holds there is no tone.
    tones = power * near * (1 - np.minimum(steady.floor / np.maximum(steady.power, 1e-300), 1))
    return {
        name: float(tones[np.isin(np.rint(orders), multiples)].sum())
        for name, multiples in SHAFT_FAULTS.items()
    }


def ringing_kurtosis(recording: Recording) -> float:
    """The kurtosis above the shaft's tones: the median over short frames, which a lone knock spares."""
    assert recording.rpm is not None
    length = next_fast_len(round(_FRAME_REVOLUTIONS * 60 / recording.rpm * recording.fs_hz))
    spectra = rfft(np.array([frame.samples for frame in spread(recording, length, 15, overlap=0.5)], float))
    spectra[:, : min(_RINGING_ORDER * _FRAME_REVOLUTIONS, spectra.shape[1] // 4)] = 0
    edge = spectra.shape[1] // 10  # where cutting the frame out rings
    squares = irfft(spectra)[:, edge : -edge or None] ** 2
    return float(np.median(np.mean(squares**2, axis=1) / np.maximum(np.mean(squares, axis=1) ** 2, 1e-300)))


def velocity_band(spectrum: Spectrum, recording: Recording) -> tuple[float, float]:
    slowest = (
        recording.speed.rpm.min()
        if recording.speed
        else (recording.rpm or np.inf) / (1 + recording.rpm_error)
    )
    low_hz = _SLOW_LOW_HZ if slowest <= _SLOW_RPM else VELOCITY_BAND_HZ[0]
    # The two lowest bins hold the sensor's offset and drift.
    resolved_hz = float(spectrum.hz[min(2, len(spectrum.hz) - 1)])
    return round(max(low_hz, resolved_hz), 2), round(min(VELOCITY_BAND_HZ[1], float(spectrum.hz[-1])), 2)


def known_unit(unit: str | None) -> str | None:
    """The entry of `UNITS` that a file's spelling stands for."""
    spelling = (unit or "").lower().translate(str.maketrans("²", "2", " ^*()[]"))
    return spelling if spelling in UNITS else None


def velocity_power(spectrum: Spectrum, unit: str | None, low_hz: float) -> np.ndarray:
    """`(bins,)` power of the velocity, zero outside its band. An unknown unit is taken for acceleration."""
    inside = (spectrum.hz >= 0.995 * low_hz) & (spectrum.hz <= VELOCITY_BAND_HZ[1])
    if known_unit(unit) in _VELOCITIES:
        return spectrum.power * inside
    return spectrum.power * inside / (2 * np.pi * np.maximum(spectrum.hz, low_hz)) ** 2
