"""Simulated faults for the user's own speed and bearing, alone or laid over their healthy recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from fd.augment.waveform import Material, Waveform
from fd.errors import InputError, require_count
from fd.signals.bearing import FAULTS, NORMAL
from fd.signals.combs import needed_hz
from fd.signals.envelope import usable_hz
from fd.signals.recording import Machine, Recording
from fd.signals.scenes import Scene, any_orders, as_stated
from fd.signals.speed import refine_speed
from fd.signals.windows import Batch

# The chance that a scene is shown in each state. A ball's damage takes the most forms, and explains
# lines at the cage frequency far more often than a broken cage does.
_CHANCE = {NORMAL: 1.0, "inner": 0.55, "outer": 0.55, "ball": 1.0, "cage": 0.12}
_GROUP = 4  # scenes that share a machine, and the error in its stated speed
_GROUP_SAMPLES = 1 << 21


@dataclass(frozen=True)
class Physics(Waveform):
    scenes: int = 1600  # each gives a healthy window and, on average, the same window with two faults
    mix: float = 0.5  # the share of scenes built on real healthy signal, if there is any
    # The share of scenes with a random bearing in place of the user's. Without them, a model learns the
    # accidents of one geometry, such as a fault line that falls on a shaft harmonic.
    other_bearings: float = 0.75
    shortest: float = 1.0  # the least share of a window that a scene lasts; only input=order takes any length

    def __post_init__(self) -> None:
        require_count("waveform.scenes", self.scenes)
        for key in ("mix", "other_bearings", "shortest"):
            if not (isinstance(share := getattr(self, key), int | float) and 0 <= share <= 1):
                raise InputError(f"waveform.{key}={share}: give a share from 0 to 1.")

    def supplies(self, labels: Sequence[str]) -> Sequence[str]:
        classes = (NORMAL, *FAULTS)
        if others := sorted(set(labels) - set(classes)):
            raise InputError(
                f"waveform=physics simulates the classes {', '.join(classes)}, and cannot tell what "
                f"{', '.join(others)} would sound like. Use those names as labels, or waveform=jitter."
            )
        return classes

    def __call__(self, material: Material, rng: np.random.Generator) -> Iterator[Batch]:
        machines = list(material.machines)
        if not all(machine.rpm and machine.orders for machine in machines):
            raise InputError(
                "waveform=physics needs the speed and bearing of every recording. State data.rpm, and one of "
                "data.bearing, data.geometry and data.orders, or use waveform=jitter."
            )
        healthy = [
            recording
            for recording in material.recordings
            if recording.label == NORMAL and len(recording) >= material.window(recording.machine)
        ]
        # A simulated fault must keep step with the real shaft.
        timed = cache(lambda recording: refine_speed(recording.channel(0)))
        made = 0
        while made < self.scenes:
            real = healthy[rng.integers(len(healthy))] if healthy and rng.random() < self.mix else None
            machine = real.machine if real else machines[rng.integers(len(machines))]
            length = round(material.window(machine) * max(self.shortest, 0.05) ** rng.random())
            machine = timed(real).machine if real else machine
            count = max(1, min(_GROUP, _GROUP_SAMPLES // length, self.scenes - made))
            if rng.random() < self.other_bearings:
                other = replace(machine, orders=any_orders(rng))
                machine = other if usable_hz(other) >= needed_hz(other) else machine
            # The first group has every class, however few scenes are asked for.
            chances = _CHANCE if made else dict.fromkeys(_CHANCE, 1.0)
            yield from _group(machine, (count, material.channels, length), real, chances, rng)
            made += count


def _group(
    machine: Machine,
    shape: tuple[int, int, int],
    real: Recording | None,
    chances: dict[str, float],
    rng: np.random.Generator,
) -> Iterator[Batch]:
    """`(scenes, channels, samples)` of one machine, in a batch for each class. Channels are drawn apart."""
    count, channels, length = shape
    starts = rng.integers(len(real) - length + 1, size=count) if real else np.zeros(count, int)
    bases = [np.atleast_2d(real.samples)[:, at : at + length] if real else [None] * channels for at in starts]
    scenes = [[Scene(machine, length, rng, base) for base in own] for own in bases]
    stated = as_stated(machine, rng)
    stated = stated if usable_hz(stated) >= needed_hz(stated) else machine
    for label, chance in chances.items():
        chosen = np.flatnonzero(rng.random(count) < chance)
        if len(chosen):
            windows = np.array([[scene.window(label) for scene in scenes[index]] for index in chosen])
            batch = Batch(windows if channels > 1 else windows[:, 0], stated, label)
            yield replace(batch, source=real.name, starts=real.start + starts[chosen]) if real else batch
