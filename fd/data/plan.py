"""From recordings to the windows of each part: the split, scarcity, validation and window positions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from fd.data.base import Dataset
from fd.data.splits import Parts, Split, by_label, groups, set_aside
from fd.data.training_part import carve_validation, keep_scarce
from fd.data.windowing import (
    Windowing,
    Windows,
    count_windows,
    place,
    place_for_training,
    shuffle_apart,
    thin,
)
from fd.errors import InputError
from fd.signals.bearing import FAULTS, NORMAL
from fd.signals.recording import Machine, Recording
from fd.storage import digest

_VALIDATION_WINDOWS = 300  # per class
_UNLABELLED_WINDOWS = 2000  # in all


class Consumer(Protocol):
    """What the windows are for: an input, which may measure them itself and prepare each recording."""

    def window(self, machine: Machine, samples: int) -> int: ...
    def prepare(self, recording: Recording) -> Recording: ...


@dataclass(frozen=True, eq=False)
class Plan:
    input: Consumer
    window: int
    classes: tuple[str, ...]
    parts: Parts
    train: list[Windows] = field(default_factory=list)
    validation: list[Windows] = field(default_factory=list)
    test: list[Windows] = field(default_factory=list)
    unlabelled: list[Windows] = field(default_factory=list)  # their labels are blank

    def length(self, machine: Machine) -> int:
        return self.input.window(machine, self.window)

    def training_signal(self) -> list[Recording]:
        """The leaky split's training recordings hold its test windows too, so it lends only its windows."""
        if self.parts.kind != "random_windows":
            return self.parts.train
        return [own.recording.piece(start, start + own.length) for own in self.train for start in own.starts]

    def trained_on(self, recordings: Sequence[Recording]) -> list[Recording]:
        """Those of the recordings that any training, validation or unlabelled signal comes from."""
        parts = self.parts
        used = {(own.name, own.label) for own in parts.train + parts.validation + parts.unlabelled}
        return [own for own in recordings if (own.name, own.label) in used]

    def without(self, names: Collection[str]) -> Plan:
        """With these recordings left out of the test."""
        parts = replace(self.parts, test=[own for own in self.parts.test if own.name not in names])
        return replace(self, parts=parts, test=[own for own in self.test if own.recording.name not in names])

    def describe(self, recordings: Sequence[Recording]) -> dict[str, Any]:
        """What `metrics.json` says of the data and its split."""
        classes, trained = by_label(recordings), by_label(self.parts.train)
        found = {
            label: {
                "recordings": len({recording.name for recording in classes[label]}),
                "seconds": sum(recording.seconds for recording in classes[label]),
                "training_seconds": sum(recording.seconds for recording in trained.get(label, [])),
                "bearings": len(groups(classes[label], "bearing")) or None,
                "split": self.parts.choices[label].kind,
                "reason": self.parts.choices[label].reason,
                "bearings_seen": self.parts.bearings_seen(label),
            }
            for label in self.classes
            if label in classes
        }
        leaky, learnt = self.parts.kind == "random_windows", self.parts.train + self.parts.validation
        return {
            "fs_hz": recordings[0].fs_hz,
            "split": self.parts.kind,
            "leaky": leaky,
            "validation": bool(self.validation),
            "found": found,
            "trained_on": [digest(recording.samples) for recording in self.trained_on(recordings)],
            "trained_bearings": sorted({own.bearing_id for own in learnt if own.bearing_id}),
            "tested_on": [] if leaky else [digest(piece.samples) for piece in self.parts.test],
        }


def make_plan(
    recordings: Sequence[Recording],
    dataset: Dataset,
    split: Split,
    windowing: Windowing,
    input: Consumer,
    supplied: Sequence[str],
    seed: int,
    unlabelled: float = 0.0,
) -> Plan:
    """The `supplied` classes need no real training signal. `unlabelled` is a share of the test part."""
    _require_alike(recordings)
    # Before any piece is cut: the stated speed is the mean over a whole recording.
    recordings = [recording.each(input.prepare) for recording in recordings]
    window = windowing.samples(recordings)

    def length(machine: Machine) -> int:
        return input.window(machine, window)

    span = max(length(recording.machine) for recording in recordings)
    labels = {recording.label for recording in recordings}
    classes = _ordered({*labels, *supplied})
    if len(classes) < 2:
        raise InputError(
            f"The data has one class, {classes[0]}. Add recordings of another, or give the speed and bearing "
            "(data.rpm, data.bearing) so that waveform=physics can simulate the faults."
        )
    parts = dataset.split(recordings, split, span)
    train, validation = keep_scarce(parts.train, windowing.fault_seconds, span), list[Recording]()
    leaky = split.kind == "random_windows"
    if split.validation and not leaky and {recording.label for recording in train} == set(classes):
        train, validation = carve_validation(train, span)
    test, aside = train if leaky else parts.test, list[Recording]()
    if unlabelled:
        test, aside = set_aside(test, unlabelled, length)
        if leaky or not any(len(own) >= length(own.machine) for own in aside):
            raise InputError(
                "There is no test signal to set aside for adapt. Use another split, or more or longer "
                "recordings."
            )
    plan = Plan(input, window, classes, Parts(train, test, parts.choices, validation, aside))

    quotas = (windowing.train_windows, windowing.test_windows)
    if leaky:
        for_training, for_test = shuffle_apart(train, length, windowing.hop, quotas, seed)
    else:
        for_training = place_for_training(train, length, windowing.hop, quotas[0])
        for_test = place(test, length, windowing.hop, quotas[1])
    for part, windows, needed in (
        ("training", for_training, set(classes) - set(supplied)),
        ("test", for_test, labels if leaky else {own.label for own in parts.test}),
    ):
        if lacking := needed - set(count_windows(windows)):
            raise InputError(
                f"Class {min(lacking)!r} has no whole {part} window "
                f"({span / recordings[0].fs_hz:.3g} s). Give it more signal (see data.fault_seconds), "
                "shorten data.window, or simulate it with waveform=physics."
            )
    for_validation = thin(place_for_training(validation, length, None, None), _VALIDATION_WINDOWS)
    blank = [replace(own, label="") for own in aside]
    for_adapting = thin(place_for_training(blank, length, None, None), _UNLABELLED_WINDOWS)
    return replace(
        plan, train=for_training, validation=for_validation, test=for_test, unlabelled=for_adapting
    )


def _require_alike(recordings: Sequence[Recording]) -> None:
    for recording in recordings:
        if recording.samples.shape[:-1] != recordings[0].samples.shape[:-1]:
            raise InputError(
                f"{recording.name} has {len(recording.by_channel)} channel(s) and {recordings[0].name} has "
                f"{len(recordings[0].by_channel)}. Give every recording the same."
            )
        if recording.fs_hz != recordings[0].fs_hz:
            raise InputError(
                f"{recording.name} is at {recording.fs_hz:g} Hz and {recordings[0].name} at "
                f"{recordings[0].fs_hz:g} Hz. Give them through a Dataset, which brings them to one rate."
            )


def _ordered(labels: set[str]) -> tuple[str, ...]:
    """Healthy first, then the fault types, then any others by name."""
    known = (NORMAL, *FAULTS)
    return (*(label for label in known if label in labels), *sorted(labels - set(known)))
