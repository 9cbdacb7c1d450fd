"""Scores a finished run's saved model again, on its own test part or on other data."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fd.components import Settings
from fd.data.splits import Choice, Parts, by_label
from fd.data.windowing import place
from fd.errors import InputError
from fd.evaluation.metrics_file import read_metrics, write_metrics
from fd.models.saved import load_model
from fd.models.trained import TrainedModel
from fd.signals.recording import Recording
from fd.training.cache import digest
from fd.training.console import say
from fd.training.overview import describe_data, show_scores
from fd.training.plan import Plan, make_plan, open_dataset
from fd.training.results import score_model


def rescore(run: Path, config: Settings, own_split: bool, folder: Path) -> dict[str, Any]:
    """With `own_split`, tests on the run's test part; otherwise on all that the run did not train on."""
    model = load_model(run)
    original = read_metrics(run)
    recordings = open_dataset(config["data"]).load()
    if own_split:
        plan = make_plan(config, recordings)
        overview = describe_data(config, recordings, plan)
        if any(overview[key] != original[key] for key in ("trained_on", "found")):
            say("The data has changed since the run, so its split no longer holds.")
            own_split = False
    if not own_split:
        recordings = _unseen(recordings, set(original["trained_on"]))
        plan = _test_only(model, recordings, config["data"])
        overview = describe_data(config, recordings, plan)
        for row in overview["found"].values():
            row["bearings_seen"] = None
    metrics = score_model(model, plan.test, config, folder) | overview
    metrics |= {key: original[key] for key in ("counts", "calibrated", "trained_on", "validation")}
    metrics |= {"seconds": dict.fromkeys(original["seconds"], 0.0), "curves": {}}
    if config["report"]:
        from fd.report.run import write_run_report

        write_run_report(folder, metrics, {}, {})
    write_metrics(folder, metrics)
    show_scores(metrics, folder)
    return metrics


def _unseen(recordings: list[Recording], trained_on: set[str]) -> list[Recording]:
    unseen = [recording for recording in recordings if digest(recording.samples) not in trained_on]
    if not unseen:
        raise InputError(
            "The run trained on every one of these recordings. Leave out data= to use its test part."
        )
    if len(unseen) < len(recordings):
        say(f"Left out {len(recordings) - len(unseen)} recordings that the run trained on.")
    return unseen


def _test_only(model: TrainedModel, recordings: list[Recording], data: Settings) -> Plan:
    if model.bandwidth_hz and recordings[0].fs_hz / 2 < model.bandwidth_hz:
        raise InputError(
            f"Data at {recordings[0].fs_hz:g} Hz cannot hold the band up to {model.bandwidth_hz:g} Hz "
            "that the model uses. Train a model at that rate."
        )
    test = [
        model.prepare(replace(recording, orders=recording.orders or model.orders)) for recording in recordings
    ]
    choices = dict.fromkeys(by_label(test), Choice("test_only", "not trained on"))
    classes = (*model.classes, *(label for label in choices if label not in model.classes))
    plan = Plan(model.input, model.window, classes, Parts([], test, choices), [], [], [])
    cuts = place(test, plan.length, data["hop"], data["test_windows"])
    if not cuts:
        raise InputError("No recording is as long as the model's window. Record for longer.")
    return replace(plan, test=cuts)
