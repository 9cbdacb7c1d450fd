"""The classical condition indicators, which stand beside every verdict and depend on no model."""

from dataclasses import dataclass

import numpy as np

from fd.diagnosis.spectrum import Spectrum
from fd.signals.recording import Recording

VELOCITY_BAND_HZ = (10.0, 1000.0)  # the band of machine vibration standards
_BLOCK = 1 << 20
_G = 9806.65
# Millimetres per second squared, and per second, in one of each unit.
_ACCELERATIONS = {"g": _G, "mg": _G / 1000, "m/s2": 1000.0, "mm/s2": 1.0}
_VELOCITIES = {"m/s": 1000.0, "mm/s": 1.0, "in/s": 25.4}
UNITS = (*_ACCELERATIONS, *_VELOCITIES)


@dataclass(frozen=True)
class Indicators:
    rms: float  # in `unit`, about the mean
    unit: str | None
    kurtosis: float  # 3 for Gaussian noise
    crest_factor: float
    velocity_rms_mm_s: float | None  # None if the unit is not known


def measure(recording: Recording, spectrum: Spectrum) -> Indicators:
    samples = recording.samples
    mean = samples.mean(dtype=np.float64)
    second = fourth = 0.0
    for start in range(0, len(samples), _BLOCK):
        squares = (samples[start : start + _BLOCK].astype(np.float64) - mean) ** 2
        second += squares.sum() / len(samples)
        fourth += squares @ squares / len(samples)
    rms = float(np.sqrt(second))
    peak = float(max(samples.max() - mean, mean - samples.min()))
    scale = (_ACCELERATIONS | _VELOCITIES).get(known_unit(recording.unit) or "")
    velocity = scale and scale * float(np.sqrt(velocity_power(spectrum, recording.unit).sum()))
    return Indicators(rms, recording.unit, float(fourth / second**2), peak / rms, velocity)


def known_unit(unit: str | None) -> str | None:
    """The entry of `UNITS` that a file's spelling stands for."""
    spelling = (unit or "").lower().translate(str.maketrans("²", "2", " ^*()[]"))
    return spelling if spelling in UNITS else None


def velocity_power(spectrum: Spectrum, unit: str | None, low_hz: float = VELOCITY_BAND_HZ[0]) -> np.ndarray:
    """`(bins,)` power of the velocity, zero outside its band. An unknown unit is taken for acceleration."""
    inside = (spectrum.hz >= low_hz) & (spectrum.hz <= VELOCITY_BAND_HZ[1])
    if known_unit(unit) in _VELOCITIES:
        return spectrum.power * inside
    return spectrum.power * inside / (2 * np.pi * np.maximum(spectrum.hz, low_hz)) ** 2
