"""Random machines and faults, drawn so widely that a real one should look like one more of them.

Levels are in dB against the machine's steady noise, after whitening.
"""

from dataclasses import replace

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from fd.signals.bearing import NORMAL, Geometry, Orders
from fd.signals.envelope import MAINS_HZ, smoothed, usable_hz
from fd.signals.recording import RPM_ERROR, Machine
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

_FAINTEST_DB = {"inner": -4, "outer": -9, "ball": -6, "cage": 0}
# No race is perfect, so faint lines are still normal. An inner race's take more power to stand as high.
_SOUND_DB = {"inner": (-14, -4), "outer": (-22, -12)}
_ELEMENTS = (7, 8, 8, 8, 8, 9, 9, 10, 11, 12, 13, 14, 16, 18, 20)


def any_orders(rng: np.random.Generator) -> Orders:
    """A bearing whose elements fill as much of their track as real ones do."""
    elements = int(rng.choice(_ELEMENTS))
    diameter = rng.uniform(0.45, 0.8) * np.pi / elements
    return Geometry(elements, diameter, 1.0, int(rng.choice([0, 0, 15, 30]))).orders


def any_machine(rng: np.random.Generator) -> Machine:
    """Speed and rate matter through their ratio, so a revolution gets 50 to 3000 samples."""
    rpm, orders = _between(rng, 400, 3600), any_orders(rng)
    return Machine(round(_between(rng, max(50, 7 * orders.bpfi), 3000) * rpm / 60), rpm, orders)


def as_stated(machine: Machine, rng: np.random.Generator) -> Machine:
    """The machine as its owner describes it: the speed is measured, nearly right, or off a nameplate."""
    assert machine.rpm is not None
    if rng.random() < 0.12:
        return replace(machine, rpm=machine.rpm * (1 + 0.0005 * rng.standard_normal()), rpm_error=0.0)
    error = rng.choice([rng.normal(0, 0.005), rng.normal(0, 0.025), rng.uniform(-RPM_ERROR, RPM_ERROR)])
    return replace(
        machine, rpm=machine.rpm / (1 + np.clip(error, -RPM_ERROR, RPM_ERROR)), rpm_error=RPM_ERROR
    )


class Scene:
    """One window of a healthy machine, to which each fault can be added in turn."""

    def __init__(
        self, machine: Machine, samples: int, rng: np.random.Generator, base: np.ndarray | None = None
    ) -> None:
        """Builds on `base`, a real healthy window, if there is one."""
        assert machine.rpm is not None and machine.orders is not None
        self._machine, self._orders, self._samples, self._rng = machine, machine.orders, samples, rng
        self._top_order = usable_hz(machine) * 60 / machine.rpm
        self._angle = shaft_angle(samples, machine.fs_hz, machine.rpm, _between(rng, 1e-4, 6e-3), rng)
        # A line's height over the floor grows with the root of bandwidth and length; this mostly undoes that.
        self._gain = (150 / self._top_order) ** 0.25 * (30 / float(np.ptp(self._angle))) ** 0.2
        # A well-balanced shaft leaves no trace, and a belt's or a second shaft's lines may be the only ones.
        self._shaft_shows = rng.random() < 0.8
        self._has_second = rng.random() < 0.4
        self._second = self._angle * _second_order(machine.orders, rng)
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
        defect = self._defect(state, self._orders, self._severity_db(state))
        return self._healthy + self._lift * self._heard(defect, self._colour)

    def _severity_db(self, fault: str) -> tuple[float, float]:
        return _FAINTEST_DB[fault], int(self._rng.choice([2, 10, 25]))

    def _defect(self, fault: str, orders: Orders, level_db: tuple[float, float]) -> np.ndarray:
        rng, ball = self._rng, fault == "ball"
        depths = {"inner": (0.3, 1), "ball": (0.2, 1)}.get(fault, (0, rng.choice([0.3, 1])))
        defect = Defect(
            fault,
            # Light loads let the cage lag, and makers' tables and users' drawings are not exact either.
            slip=np.clip(
                rng.normal(0.002, 0.005) if rng.random() < 0.7 else rng.normal(0.008, 0.018), -0.04, 0.05
            ),
            # A damaged ball skids and tumbles, often so much that only its trips through the load zone show.
            jitter=_between(rng, 0.005, 0.2) if ball else _between(rng, 0.001, 0.02),
            modulation=rng.uniform(*depths),
            sharpness=_between(rng, 2, 40),
            scatter=rng.uniform(0.05, 1.0 if ball else 0.5),
            unevenness=rng.uniform(0, 0.6),
            contrast=rng.random(),
            contact=min(1, _between(rng, 0.05, 2)) if ball else 1,
        )
        # Impacts that keep no time are heard only if they are loud, and brief spells hold little power.
        gain = self._gain * max(1, defect.jitter / 0.03) ** 0.5 * defect.contact**0.25
        return gain * self._rung(impacts(defect, orders, self._angle, rng), level_db)

    def _steady_noise(self) -> np.ndarray:
        fs_hz, bandwidth_hz = self._machine.fs_hz, self._machine.bandwidth_hz
        noise = coloured_noise(self._samples, fs_hz, _between(self._rng, 0.01, 0.5) * fs_hz, self._rng)
        noise += self._rung(self._white(), (-10, 10))
        return low_pass(noise, fs_hz, bandwidth_hz) if bandwidth_hz else noise

    def _pulsing(self) -> np.ndarray:
        """Noise that swells and fades for reasons other than damage to this bearing."""
        rng, total = self._rng, np.zeros(self._samples, np.float32)
        for chance, cycles, most, loudest_db in (
            (0.6 * self._shaft_shows, lambda: self._angle, 16, 6),  # unbalance, misalignment, a rub
            (0.3 * self._shaft_shows, lambda: self._angle * self._per_turn(), 8, 6),  # jaws, blades or teeth
            (0.5 * self._has_second, lambda: self._second, 12, 6),
            (0.1, lambda: self._angle * _between(rng, 1, 12), 8, 6),  # a faster shaft
            (0.2, lambda: 2 * self._mains_cycles(), 12, 6),  # a motor's magnetic forces
            (0.25, lambda: 2 * self._drive_cycles(), 6, 3),
            (0.06, lambda: self._angle * self._orders.ftf, 4, -6),  # no cage is round
        ):
            if rng.random() < chance:
                swell = self._swell(cycles(), most)
                if rng.random() < 0.4:  # sources in one machine modulate each other
                    swell *= self._swell(self._angle if rng.random() < 0.5 else self._any_slower(), 6)
                if self._has_second and self._shaft_shows and rng.random() < 0.5:
                    swell *= self._swell(self._angle, 16)
                total += self._rung(swell * self._white(), (loudest_db - 16, loudest_db))
        if rng.random() < 0.4:  # a sound bearing rolls more loudly whenever an element passes the load
            passing = self._angle * self._orders.slipped(rng.normal(0.002, 0.006)).bpfo + rng.random()
            swell = np.exp(rng.uniform(0.1, 0.8) * np.cos(2 * np.pi * passing), dtype=np.float32)
            if self._shaft_shows and rng.random() < 0.5:
                swell *= self._swell(self._angle, 2)
            total += self._rung(swell * self._white(), (-15, 3))
        if rng.random() < 0.08:  # turbulence
            gusts = coloured_noise(
                self._samples, self._samples / np.ptp(self._angle), _between(rng, 0.05, 1), rng
            )
            total += self._rung(np.exp(rng.uniform(0.2, 0.7) * gusts) * self._white(), (-12, 3))
        return total

    def _knocking(self) -> np.ndarray:
        """Impacts that are no fault of this bearing."""
        rng, total = self._rng, np.zeros(self._samples, np.float32)
        if rng.random() < 0.15:  # stray knocks
            at = rng.integers(self._samples, size=int(_between(rng, 1, 30)))
            force = np.bincount(at, rng.lognormal(0, 0.7, len(at)), self._samples)
            total += self._rung(force.astype(np.float32), (-20, 0))
        if rng.random() < 0.3:  # the crackle of dirt, dry rolling, cavitation or rattling teeth
            count = int(np.ptp(self._angle) * _between(rng, 0.5, 30)) + 1
            force = np.bincount(
                rng.integers(self._samples, size=count), rng.lognormal(0, 0.6, count), self._samples
            )
            force *= self._swell(self._second if self._has_second else self._angle, 8) ** rng.random()
            total += self._rung(force.astype(np.float32), (-12, 6))
        for chance, cycles, loudest_db in (
            (0.15, lambda: self._angle, 20),  # a rub, a broken tooth or a loose part
            (0.12, lambda: self._angle * self._per_turn(), 6),
            (0.3 * self._has_second, lambda: self._second, 10),  # a belt's joint
            (0.04, lambda: rng.integers(1, 3) * self._mains_cycles(), 6),  # switching spikes
        ):
            if rng.random() < chance:
                turned = np.floor(cycles() + rng.random())
                force = np.diff(turned, prepend=turned[0]).astype(np.float32)
                force[force > 0] *= rng.lognormal(0, rng.uniform(0, 0.5), np.count_nonzero(force > 0))
                force *= 0.1 + self._swell(self._angle, 4)
                if rng.random() < 0.5:  # a loose part misses a beat in every two to four
                    force *= 0.3 + self._swell(self._any_slower(), 4)
                total += self._rung(force, (-12, loudest_db))
        for race, level_db in _SOUND_DB.items():
            if rng.random() < 0.3:
                total += self._defect(race, self._orders, level_db)
        if rng.random() < 0.3:  # a damaged bearing of another type, elsewhere on the shaft
            fault = str(rng.choice(["inner", "outer", "ball", "ball"]))
            total += self._defect(fault, any_orders(rng), (_FAINTEST_DB[fault], 10))
        return total

    def _tones(self) -> np.ndarray:
        """The harmonics of shafts and belts, gear mesh with its sidebands, and hum."""
        rng, tones = self._rng, np.zeros(self._samples, np.float32)
        for present, cycles in ((self._shaft_shows, self._angle), (self._has_second, self._second)):
            if present:
                count = max(1, int(min(_between(rng, 1, 200), self._top_order)))
                heights = rng.lognormal(0, 1, count) * np.arange(1, count + 1) ** -rng.random()
                tones += amplitude(rng.uniform(-20, 10)) * harmonics(cycles, heights, rng)
        if self._shaft_shows and rng.random() < 0.2:
            mesh = harmonics(self._angle * int(rng.uniform(0.1, 0.5) * self._top_order + 1), np.ones(2), rng)
            mesh *= self._swell(self._angle, 12) * (self._swell(self._second, 12) if self._has_second else 1)
            tones += amplitude(rng.uniform(-10, 10)) * mesh
        if rng.random() < 0.3:
            tones += amplitude(rng.uniform(-20, 5)) * harmonics(
                self._mains_cycles(), rng.lognormal(0, 1, 6), rng
            )
        if rng.random() < 0.2:  # a drive's switching frequency, with sidebands of its output
            carrier = np.sin(np.arange(self._samples) * rng.uniform(0.5, 3.1)).astype(np.float32)
            tones += amplitude(rng.uniform(-15, 10)) * carrier * self._swell(2 * self._drive_cycles(), 8)
        return tones

    def _any_slower(self) -> np.ndarray:
        return self._second if self._has_second else self._angle / self._rng.integers(2, 5)

    def _per_turn(self) -> int:
        """A whole number of events in a turn, often the one that is most easily taken for a fault."""
        if self._rng.random() < 0.5:
            return max(1, round(self._orders.impact(str(self._rng.choice(["inner", "outer", "ball"])))))
        return int(self._rng.integers(2, 17))

    def _swell(self, cycles: np.ndarray, most: int) -> np.ndarray:
        """A gain about one that repeats once a cycle, with up to `most` harmonics."""
        rng = self._rng
        wave = harmonics(cycles, rng.random(int(_between(rng, 1, most + 1))) + 0.1, rng)
        return np.maximum(1 + np.float32(rng.uniform(0.15, 1.2)) * wave, 0)

    def _drive_cycles(self) -> np.ndarray:
        """Of an induction motor's supply, which runs a little ahead of the shaft's pole pairs."""
        return self._angle * self._rng.choice([1, 1, 2, 2, 3, 4]) * (1 + _between(self._rng, 0.002, 0.04))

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


def _second_order(orders: Orders, rng: np.random.Generator) -> float:
    """The speed of a belt or a geared shaft, over this shaft's, often one that passes for the cage's."""
    like_cage = orders.ftf * rng.normal(1, 0.02) / rng.choice([1, 1, 2])
    return float(rng.choice([_between(rng, 0.1, 1), like_cage, rng.integers(1, 4) / rng.integers(4, 9)]))


def _between(rng: np.random.Generator, low: float, high: float) -> float:
    """A number drawn evenly on a logarithmic scale."""
    return float(low * (high / low) ** rng.random())
