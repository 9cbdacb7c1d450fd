"""The flow: recordings -> split -> windows -> (+ waveform) -> input -> (+ augment) -> model -> run folder.

A finished run can then be scored again.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fd.components import Settings, title
from fd.data.copies import save_fingerprints
from fd.diagnosis.familiarity import profile
from fd.evaluation.metrics_file import read_metrics, write_metrics
from fd.evaluation.other_data import plan_for_testing, unseen
from fd.evaluation.scoring import score_test_part
from fd.models.network import Network
from fd.models.saved import load_model, save_model
from fd.models.trained import TrainedModel
from fd.report.console import say, show_data, show_scores
from fd.report.run import write_run_report
from fd.report.samples import keep_samples
from fd.signals.recording import Recording
from fd.training.augmenting import AugmentStage
from fd.training.classifier import ClassifierStage
from fd.training.cluster import leader_decides
from fd.training.datamodule import VibrationDataModule
from fd.training.generating import HELD_OUT, TRAINING, judge
from fd.training.job import Job

_FINGERPRINTS = "trained_on.npz"


def run(config: Settings, job: Job, recordings: Sequence[Recording] = ()) -> dict[str, Any]:
    """Trains, scores and saves one model, and returns its metrics. `recordings` saves loading them again."""
    data = open_data(config, job, recordings)
    augment = AugmentStage(config["augment"], data, job)
    classify = ClassifierStage(data, job, **{key: config.get(key) or {} for key in ClassifierStage.GROUPS})
    overview = _describe(data, config)
    show_data(overview)
    model = classify(config["input"], class_weights=augment())

    def finish() -> dict[str, Any]:
        placed = _with_machine(model, data)
        if model.classifier.saveable:
            save_model(placed, job.folder / "model")
        save_fingerprints(data.plan.trained_on(data.recordings), job.folder / _FINGERPRINTS)
        metrics = _score(placed, data, config, job) | overview | classify.scores
        metrics |= {"counts": data.counts(), "calibrated": model.temperature is not None}
        metrics["curves"] = classify.curves | augment.curves
        real = (augment.taught or data.train).by_class(data.classes, TRAINING if augment.curves else HELD_OUT)
        generated = {data.classes[label]: inputs for label, inputs in data.generated.items()}
        if augment.curves:
            metrics["quality"] = judge(data, real, generated, augment.played)
            keep_samples(job.folder, real, generated)
        if config["report"]:
            write_run_report(job.folder, metrics, real, generated, augment.played)
        classify.log(metrics)
        write_metrics(job.folder, metrics)
        return metrics

    metrics = leader_decides(finish)
    classify.forget()
    show_scores(metrics, job.folder)
    return metrics


def rescore(folder: Path, config: Settings, own_split: bool, job: Job) -> dict[str, Any]:
    """With `own_split`, tests on the run's test part; otherwise on all that the run did not train on."""
    model, original, data = load_model(folder, config["trust"]), read_metrics(folder), open_data(config, job)
    if own_split and _split_of(_describe(data, config)) != _split_of(original):
        say("The data or its split has changed since the run, so all that was not trained on is tested.")
        own_split = False
    if not own_split:
        data.recordings = unseen(data.recordings, model, set(original["trained_on"]), folder / _FINGERPRINTS)
        data.plan = plan_for_testing(data.recordings, model, data.windowing)
    metrics = _score(model, data, config, job) | _describe(data, config)
    metrics["curves"] = {}
    metrics |= {key: original[key] for key in ("counts", "calibrated", "trained_on", "validation")}
    if not own_split:
        metrics["found"] = {name: row | {"bearings_seen": None} for name, row in metrics["found"].items()}
    if config["report"]:
        write_run_report(job.folder, metrics, {}, {}, {})
    write_metrics(job.folder, metrics)
    show_scores(metrics, job.folder)
    return metrics


def open_data(config: Settings, job: Job, recordings: Sequence[Recording] = ()) -> VibrationDataModule:
    stages = {group: config[group] for group in ("data", "input", "split", "waveform", "seed")}
    data = VibrationDataModule(**stages, drop_last=True, device=job.device, scratch=job.cache.scratch)
    if recordings:
        data.recordings = list(recordings)
    return data


def _describe(data: VibrationDataModule, config: Settings) -> dict[str, Any]:
    """The part of `metrics.json` that is known before training."""
    pipeline = {stage: title(config[stage]) for stage in ("waveform", "input", "augment", "model")}
    known = {"data": data.name, "simulated": data.dataset.simulated, "pipeline": pipeline}
    return known | data.plan.describe(data.recordings)


def _split_of(metrics: Settings) -> list[Any]:
    found = {name: (row["seconds"], row["training_seconds"]) for name, row in metrics["found"].items()}
    return [found, sorted(metrics["trained_on"])]


def _with_machine(model: TrainedModel, data: VibrationDataModule) -> TrainedModel:
    """The model with the rate, band and bearing of its training signal."""
    first, *_ = known = data.plan.parts.train or data.plan.parts.test
    orders = first.orders if all(own.orders == first.orders for own in known) else None
    model = replace(model, fs_hz=first.fs_hz, bandwidth_hz=first.bandwidth_hz, orders=orders)
    return replace(model, profile=profile(data.plan.parts.train), simulated=data.dataset.simulated)


def _score(model: TrainedModel, data: VibrationDataModule, config: Settings, job: Job) -> dict[str, Any]:
    if isinstance(model.classifier, Network):
        model.classifier.to(job.device)
    metrics = score_test_part(
        model, data.plan.test, data.windowing, config.get("scores"), job.seed, job.folder
    )
    return metrics | {"seconds": job.seconds}
