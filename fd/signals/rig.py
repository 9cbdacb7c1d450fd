"""A simulated test rig, in which one bearing after another is mounted and recorded."""

from dataclasses import dataclass

import numpy as np

from fd.signals import simulator
from fd.signals.bearing import NORMAL
from fd.signals.recording import Machine
from fd.signals.simulator import Defect, Mode

_RESONANCES = (0.06, 0.13, 0.21, 0.29)  # of the sampling rate, so that every rate records them
# Each part of the bearing reaches the sensor by a path of its own, which favours some of the resonances.
_PATHS = {
    NORMAL: (1.0, 0.5, 0.3, 0.2),
    "inner": (0.2, 0.3, 1.0, 0.5),
    "outer": (0.1, 0.2, 0.4, 1.0),
    "ball": (0.3, 1.0, 0.4, 0.3),
    "cage": (1.0, 0.5, 0.1, 0.1),
}
_MODULATION = {"inner": (0.6, 0.95), "outer": (0.0, 0.2), "ball": (0.4, 0.9), "cage": (0.0, 0.2)}


@dataclass(frozen=True)
class Specimen:
    """One physical bearing as mounted. It sounds like itself at every speed."""

    rolling: tuple[Mode, ...]  # the path of the noise that its surfaces make when they roll
    shaft: np.ndarray  # the amplitudes of the shaft's harmonics, from unbalance and misalignment
    defect: Defect | None
    path: tuple[Mode, ...]
    severity_db: float  # the defect's power against everything else


@dataclass(frozen=True)
class Rig:
    severity_db: tuple[float, float] = (-6.0, 4.0)
    blades: int = 0  # of a fan on the shaft, which also brings the noise of its airflow

    def mount(self, state: str, fs_hz: float, rng: np.random.Generator) -> Specimen:
        """A new bearing that is `normal` or has the named fault."""
        tuning = np.array(_RESONANCES) * fs_hz * rng.lognormal(0, 0.04, len(_RESONANCES))
        damping = rng.uniform(0.025, 0.05, len(tuning))
        rolling, path = (
            tuple(map(Mode, tuning, damping, _PATHS[part] * rng.lognormal(0, 0.3, len(tuning)), strict=True))
            for part in (NORMAL, state)
        )
        defect = None
        if state != NORMAL:
            defect = Defect(
                state,
                slip=rng.uniform(0, 0.01),
                jitter=rng.uniform(0.003, 0.015),
                modulation=rng.uniform(*_MODULATION[state]),
                scatter=rng.uniform(0.1, 0.3),
            )
        shaft = rng.lognormal(0, 0.4, 8) / np.arange(1, 9)
        return Specimen(rolling, shaft, defect, path, rng.uniform(*self.severity_db))

    def record(
        self, bearing: Specimen, machine: Machine, samples: int, rng: np.random.Generator
    ) -> np.ndarray:
        """`(samples,)` of acceleration, in which all but the defect has a variance of about one."""
        assert machine.rpm is not None and machine.orders is not None
        fs_hz = machine.fs_hz
        angle = simulator.shaft_angle(samples, fs_hz, machine.rpm, 0.001, rng)
        signal = 0.7 * simulator.ring(rng.standard_normal(samples, np.float32), bearing.rolling, fs_hz)
        signal += 0.5 * simulator.coloured_noise(samples, fs_hz, fs_hz / 8, rng)
        signal += 0.5 * simulator.harmonics(angle, bearing.shaft, rng)
        if self.blades:
            blade_pass = simulator.harmonics(self.blades * angle, np.array([1.0, 0.4, 0.2]), rng)
            airflow = simulator.coloured_noise(samples, fs_hz, 300.0, rng) * (1 + 0.2 * blade_pass)
            signal = 0.75 * signal + 0.45 * blade_pass + 0.5 * airflow
        if bearing.defect is not None:
            force = simulator.impacts(bearing.defect, machine.orders, angle, rng)
            signal += simulator.amplitude(bearing.severity_db) * simulator.ring(force, bearing.path, fs_hz)
        return signal
