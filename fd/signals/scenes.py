"""Random machines and faults, drawn so widely that a real one should look like one more of them.

Levels are in dB against the machine's steady noise, after whitening.
"""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from fd.signals.bearing import NORMAL, Geometry, Orders
from fd.signals.envelope import MAINS_HZ, smoothed, usable_hz
from fd.signals.recording import Machine
from fd.signals.resample import low_pass
from fd.signals.simulator import (
    Defect,
    Mode,
    amplitude,
    coloured_noise,
    harmonics,
    impacts,
    ring,
    shaft_angle,
)

_SEVERITY_DB = {"inner": (-6, 10), "outer": (-6, 10), "ball": (-10, 10), "cage": (-6, 10)}
_SOUND_DB = (-20, -8)  # no race is perfect, so a faint line is still normal
_ELEMENTS = (7, 8, 8, 9, 9, 10, 11, 12, 13, 14, 16, 18, 20)


def any_orders(rng: np.random.Generator) -> Orders:
    """A bearing whose elements fill as much of their track as real ones do."""
    elements = int(rng.choice(_ELEMENTS))
    diameter = rng.uniform(0.45, 0.8) * np.pi / elements
    return Geometry(elements, diameter, 1.0, rng.choice([0, 0, 15, 30])).orders


def any_machine(rng: np.random.Generator) -> Machine:
    """Speed and rate matter through their ratio, so a revolution gets 100 to 2000 samples."""
    rpm = _between(rng, 400, 3600)
    return Machine(round(_between(rng, 100, 2000) * rpm / 60), rpm, any_orders(rng))


class Scene:
    """One window of a healthy machine, to which each fault can be added in turn."""

    def __init__(
        self, machine: Machine, samples: int, rng: np.random.Generator, base: np.ndarray | None = None
    ) -> None:
        """Builds on `base`, a real healthy window, if there is one."""
        assert machine.rpm is not None and machine.orders is not None
        self._machine, self._orders, self._samples, self._rng = machine, machine.orders, samples, rng
        self._top_order = usable_hz(machine) * 60 / machine.rpm
        rpm = machine.rpm * (1 + 0.001 * rng.standard_normal())  # the error that refining the speed leaves
        self._angle = shaft_angle(samples, machine.fs_hz, rpm, _between(rng, 1e-4, 6e-3), rng)
        base = self._steady_noise() if base is None else base - base.mean()
        # Whatever happens in the machine reaches the sensor through the structure that colours its noise.
        self._size = next_fast_len(samples, real=True)
        self._colour = smoothed(np.abs(rfft(base, self._size)), self._size / 100) / np.float32(samples**0.5)
        unrest = self._pulsing() + self._knocking()
        self._healthy = base + self._heard(unrest, self._colour) + self._heard(self._tones(), base.std())
        # A fault that the unrest drowns would teach a model to suspect every restless machine.
        self._lift = float(1 + unrest.var()) ** 0.5

    def window(self, state: str) -> np.ndarray:
        """`(samples,)` of the machine when its bearing is `normal`, or has the named fault."""
        if state == NORMAL:
            return self._test_tone() if self._rng.random() < 0.03 else self._healthy
        defect = self._defect(state, self._orders, _SEVERITY_DB[state])
        return self._healthy + self._lift * self._heard(defect, self._colour)

    def _defect(self, fault: str, orders: Orders, level_db: tuple[float, float]) -> np.ndarray:
        rng, ball = self._rng, fault == "ball"
        depths = {"inner": (0.3, 1), "ball": (0.2, 1)}.get(fault, (0, rng.choice([0.3, 1])))
        defect = Defect(
            fault,
            slip=np.clip(rng.normal(0.002, 0.005), -0.012, 0.014),
            # A damaged ball skids and tumbles, often so much that only its trips through the load zone show.
            jitter=_between(rng, 0.005, 0.2) if ball else _between(rng, 0.002, 0.03),
            modulation=rng.uniform(*depths),
            sharpness=_between(rng, 2, 20),
            scatter=rng.uniform(0.05, 1.0 if ball else 0.5),
            unevenness=rng.uniform(0, 0.6),
            contrast=rng.random(),
            contact=min(1, rng.uniform(0.2, 1.5)) if ball else 1,
        )
        # A line's height over the floor grows with the root of the bandwidth; this undoes that.
        gain = (150 / self._top_order) ** 0.25
        return gain * self._rung(impacts(defect, orders, self._angle, rng), level_db)

    def _steady_noise(self) -> np.ndarray:
        fs_hz, bandwidth_hz = self._machine.fs_hz, self._machine.bandwidth_hz
        noise = coloured_noise(self._samples, fs_hz, _between(self._rng, 0.01, 0.5) * fs_hz, self._rng)
        noise += self._rung(self._white(), (-10, 10))
        return low_pass(noise, fs_hz, bandwidth_hz) if bandwidth_hz else noise

    def _pulsing(self) -> np.ndarray:
        """Noise that swells and fades for reasons other than this bearing."""
        rng, total = self._rng, np.zeros(self._samples, np.float32)
        for chance, cycles in (
            (0.6, self._angle),  # unbalance, misalignment, a rub
            (0.25, self._angle * rng.integers(2, 17)),  # blades or teeth
            (0.15, self._angle * _between(rng, 0.1, 12)),  # a belt, or another shaft
            (0.25, 2 * self._mains_cycles()),  # a motor's magnetic forces
        ):
            if rng.random() < chance:
                wave = harmonics(cycles, rng.random(int(_between(rng, 1, 12))) + 0.1, rng)
                total += self._rung(np.maximum(1 + rng.uniform(0.2, 1.5) * wave, 0) * self._white(), (-12, 6))
        if rng.random() < 0.08:  # turbulence
            gusts = coloured_noise(
                self._samples, self._samples / np.ptp(self._angle), _between(rng, 0.05, 1), rng
            )
            total += self._rung(np.exp(rng.uniform(0.2, 0.7) * gusts) * self._white(), (-12, 3))
        return total

    def _knocking(self) -> np.ndarray:
        """Impacts that are no fault of this bearing."""
        rng, total = self._rng, np.zeros(self._samples, np.float32)
        if rng.random() < 0.2:  # stray knocks
            at = rng.integers(self._samples, size=int(_between(rng, 1, 30)))
            force = np.bincount(at, rng.lognormal(0, 0.7, len(at)), self._samples)
            total += self._rung(force.astype(np.float32), (-20, 0))
        if rng.random() < 0.2:  # a rub or a loose part, which knocks in exact step with the shaft
            turned = np.floor(self._angle * rng.choice([1, int(rng.integers(2, 13))]))
            swell = 1 + rng.random() * np.cos(2 * np.pi * (self._angle + rng.random()))
            total += self._rung((np.diff(turned, prepend=turned[0]) * swell).astype(np.float32), (-10, 10))
        if rng.random() < 0.4:
            total += self._defect(rng.choice(["inner", "outer"]), self._orders, _SOUND_DB)
        if rng.random() < 0.3:  # a damaged bearing of another type, elsewhere on the shaft
            fault = rng.choice(["inner", "outer", "ball"])
            total += self._defect(fault, any_orders(rng), _SEVERITY_DB[fault])
        return total

    def _tones(self) -> np.ndarray:
        """The shaft's harmonics, and hum."""
        rng = self._rng
        count = max(1, int(min(_between(rng, 3, 100), self._top_order)))
        shaft = rng.lognormal(0, 1, count) * np.arange(1, count + 1) ** -rng.random()
        tones = amplitude(rng.uniform(-14, 10)) * harmonics(self._angle, shaft, rng)
        if rng.random() < 0.3:
            tones += amplitude(rng.uniform(-20, 5)) * harmonics(
                self._mains_cycles(), rng.lognormal(0, 1, 6), rng
            )
        return tones

    def _test_tone(self) -> np.ndarray:
        """A pure tone, rounded as a file rounds it. The rounding errors repeat, and can pass for impacts."""
        step = _between(self._rng, 0.002, 0.9) * self._top_order
        tone = _between(self._rng, 10, 30000) * np.sin(
            2 * np.pi * step * np.linspace(0, np.ptp(self._angle), self._samples)
        )
        return np.rint(tone).astype(np.float32)

    def _mains_cycles(self) -> np.ndarray:
        mains_hz = self._rng.choice(MAINS_HZ) * (1 + 0.0005 * self._rng.standard_normal())
        return np.arange(self._samples) * (mains_hz / self._machine.fs_hz)

    def _white(self) -> np.ndarray:
        return self._rng.standard_normal(self._samples, np.float32)

    def _rung(self, force: np.ndarray, level_db: tuple[float, float]) -> np.ndarray:
        """The force through one to three random resonances, at a random level."""
        rng, top_hz = self._rng, usable_hz(self._machine)
        modes = [
            Mode(top_hz * rng.uniform(0.25, 1) ** 2, _between(rng, 0.015, 0.2), rng.lognormal(0, 0.5))
            for _ in range(rng.integers(1, 4))
        ]
        return amplitude(rng.uniform(*level_db)) * ring(force, modes, self._machine.fs_hz)

    def _heard(self, source: np.ndarray, response: np.ndarray) -> np.ndarray:
        """With nothing above the recordings' bandwidth, where it would mark the window as simulated."""
        spectrum = rfft(source, self._size) * response
        if self._machine.bandwidth_hz:
            spectrum[int(self._machine.bandwidth_hz / self._machine.fs_hz * self._size) :] = 0
        return irfft(spectrum, self._size)[: self._samples]


def _between(rng: np.random.Generator, low: float, high: float) -> float:
    """A number drawn evenly on a logarithmic scale."""
    return float(low * (high / low) ** rng.random())
