"""Makes a test set for a saved model from data that it was not trained for."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fd.data.copies import fingerprint, load_fingerprints, shared
from fd.data.plan import Plan
from fd.data.splits import Choice, Parts, by_label
from fd.data.windowing import Windowing, place
from fd.errors import InputError
from fd.models.trained import TrainedModel
from fd.signals.recording import Recording
from fd.signals.resample import convert
from fd.storage import digest

FINGERPRINTS = "trained_on.npz"


def digests_of(metrics: Mapping[str, Any]) -> set[str]:
    """Of the recordings that a run learnt from, itself or through the run that it started from."""
    return {*metrics["trained_on"], *metrics.get("trained_on_before", ())}


def seen_in_training(
    recordings: Sequence[Recording], model: TrainedModel, run: Path, metrics: Mapping[str, Any]
) -> set[Recording]:
    """Those that share signal with the training recordings of the run with this folder and these metrics."""
    digests, fingerprints = digests_of(metrics), run / FINGERPRINTS
    seen = {own for own in recordings if digest(own.samples) in digests}
    if fingerprints.is_file():
        # As it was read, in case its rate is stated otherwise now, and at the model's rate.
        rates = dict.fromkeys((recordings[0].fs_hz, model.fs_hz or recordings[0].fs_hz))
        prints = [fingerprint(convert(own, rate)) for rate in rates for own in recordings]
        matches = shared(prints, load_fingerprints(fingerprints))
        seen |= {recordings[index % len(recordings)] for index, _, _ in matches}
    else:
        print("This run has no fingerprints of its training signal, so only exact copies are left out.")
    return seen


def same_split(
    plan: Plan,
    recordings: Sequence[Recording],
    run: Path,
    metrics: Mapping[str, Any],
    seen: Callable[[], set[Recording]],
) -> bool:
    """Whether the plan trains on what the run did. `seen` gives the result of `seen_in_training`."""
    now = plan.describe(recordings)
    if _amounts(now) != _amounts(metrics):
        return False
    if sorted(now["trained_on"]) == sorted(metrics["trained_on"]):
        return True
    # Signal that is simulated or resampled differs in its last bits with another CPU or library.
    trained = set(plan.trained_on(recordings))
    return trained <= seen() if (run / FINGERPRINTS).is_file() else seen() <= trained


def _amounts(metrics: Mapping[str, Any]) -> dict[str, tuple[float, float]]:
    return {name: (row["seconds"], row["training_seconds"]) for name, row in metrics["found"].items()}


def unseen(recordings: Sequence[Recording], seen: Collection[Recording]) -> list[Recording]:
    if len(seen) == len(recordings):
        raise InputError(
            "The run trained on every one of these recordings. Leave out data= to use its test part."
        )
    if seen:
        print(f"Left out {len(seen)} recordings that the run trained on, wholly or in part.")
    return [own for own in recordings if own not in seen]


def plan_for_testing(recordings: Sequence[Recording], model: TrainedModel, windowing: Windowing) -> Plan:
    """The data's own speed and bearing are used, never the training bearing's."""
    if model.bandwidth_hz and recordings[0].fs_hz / 2 < model.bandwidth_hz:
        raise InputError(
            f"Data at {recordings[0].fs_hz:g} Hz cannot hold the band up to {model.bandwidth_hz:g} Hz "
            "that the model uses. Train a model at that rate."
        )
    test = [model.prepare(recording) for recording in recordings]
    choices = dict.fromkeys(by_label(test), Choice("test_only", "not trained on"))
    classes = tuple(dict.fromkeys([*model.classes, *choices]))
    plan = Plan(model.input, model.window, classes, Parts([], test, choices))
    if not (windows := place(test, plan.length, windowing.hop, windowing.test_windows)):
        raise InputError("No recording is as long as the model's window. Record for longer.")
    return replace(plan, test=windows)
