"""The flow: recordings -> split -> windows -> (+ waveform) -> input -> (+ augment) -> model -> run folder.

A finished run can then be scored again.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from fd.components import Settings, title
from fd.data.copies import save_fingerprints
from fd.diagnosis.familiarity import profile
from fd.errors import InputError
from fd.evaluation.metrics_file import read_metrics, write_metrics
from fd.evaluation.other_data import FINGERPRINTS, plan_for_testing, same_split, seen_in_training, unseen
from fd.evaluation.scoring import score_test_part
from fd.models.network import Network
from fd.models.saved import load_model, save_model
from fd.models.trained import TrainedModel
from fd.report.console import say, show_data, show_scores
from fd.report.explanation import explanation
from fd.report.run import write_run_report
from fd.report.samples import keep_samples
from fd.signals.recording import Recording
from fd.training.augmenting import AugmentStage
from fd.training.classifier import adapts
from fd.training.classifying import ClassifierStage
from fd.training.cluster import leader_decides
from fd.training.datamodule import VibrationDataModule
from fd.training.generating import HELD_OUT, TRAINING, judge
from fd.training.job import Job
from fd.training.transfer import Earlier

_EXPLAINED = 80  # test windows of each class, for the figures of what a network looks at
# What scoring a run again takes over from its training.
_TRAINED = ("trained_on", "trained_on_before", "trained_bearings", "init_from")
_KEPT = ("counts", "calibrated", "validation", "used_unlabelled_target", *_TRAINED)


def run(config: Settings, job: Job, recordings: Sequence[Recording] = ()) -> dict[str, Any]:
    """Trains, scores and saves one model, and returns its metrics. `recordings` saves loading them again."""
    data = open_data(config, job, recordings)
    earlier = Earlier(config["init_from"], config.get("trust", ())) if config.get("init_from") else None
    overview = _continuing(earlier, data, config) if earlier else _describe(data, config)
    augment = AugmentStage(config["augment"], data, job)
    groups = {key: config.get(key) or {} for key in ClassifierStage.GROUPS}
    classify = ClassifierStage(data, job, earlier, **groups)
    show_data(overview)
    model = classify(config["input"], class_weights=augment())

    def finish() -> dict[str, Any]:
        placed = _with_machine(model, data, overview["used_unlabelled_target"])
        if model.classifier.saveable:
            save_model(placed, job.folder / "model")
        before = earlier.fingerprints() if earlier else ()
        save_fingerprints(data.plan.trained_on(data.recordings), job.folder / FINGERPRINTS, before)
        metrics = _score(placed, data, config, job) | overview | classify.scores
        metrics |= {"counts": data.counts(), "calibrated": model.temperature is not None}
        metrics["curves"] = classify.curves | augment.curves
        real = (augment.taught or data.train).by_class(data.classes, TRAINING if augment.curves else HELD_OUT)
        generated = {data.classes[label]: inputs for label, inputs in data.generated.items()}
        if augment.curves:
            metrics["quality"] = judge(data, real, generated, augment.played)
            keep_samples(job.folder, real, generated)
        if config["report"]:
            write_run_report(job.folder, metrics, real, generated, augment.played, _explained(placed, data))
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
    seen = cache(lambda: seen_in_training(data.recordings, model, folder, original))
    if own_split and not same_split(data.plan, data.recordings, folder, original, seen):
        say("The data or its split has changed since the run, so all that was not trained on is tested.")
        own_split = False
    if own_split:
        data.plan = data.plan.without(original.get("left_out", ()))
    else:
        data.recordings = unseen(data.recordings, seen())
        data.plan = plan_for_testing(data.recordings, model, data.windowing)
    metrics = _score(model, data, config, job) | _describe(data, config)
    metrics["curves"] = {}
    metrics |= {key: original[key] for key in _KEPT if key in original}
    if own_split and "init_from" in original:  # which bearings the earlier run saw
        metrics["found"] = original["found"]
    elif not own_split:
        metrics["found"] = {name: row | {"bearings_seen": None} for name, row in metrics["found"].items()}
    if config["report"]:
        write_run_report(job.folder, metrics, {}, {}, {}, {})
    write_metrics(job.folder, metrics)
    show_scores(metrics, job.folder)
    return metrics


def open_data(config: Settings, job: Job, recordings: Sequence[Recording] = ()) -> VibrationDataModule:
    stages = {group: config[group] for group in ("data", "input", "split", "waveform", "seed")}
    stages["unlabelled"] = (config.get("adapt") or {}).get("share", 0)
    data = VibrationDataModule(**stages, drop_last=True, device=job.device, scratch=job.cache.scratch)
    if recordings:
        data.recordings = list(recordings)
    return data


def _describe(data: VibrationDataModule, config: Settings) -> dict[str, Any]:
    """The part of `metrics.json` that is known before training."""
    pipeline = {stage: title(config[stage]) for stage in ("waveform", "input", "augment", "model")}
    if adapted := adapts(config.get("adapt")):
        pipeline["adapt"] = title(config["adapt"])
    known: dict[str, Any] = {
        "data": data.name,
        "simulated": data.dataset.simulated,
        "notice": data.dataset.notice(),
    }
    known |= {"channels": list(data.channels), "pipeline": pipeline, "used_unlabelled_target": adapted}
    return known | data.plan.describe(data.recordings)


def _continuing(earlier: Earlier, data: VibrationDataModule, config: Settings) -> dict[str, Any]:
    """Like `_describe`, once the test part has lost what the earlier run trained on."""
    leaky = data.plan.parts.kind == "random_windows"
    if left_out := [] if leaky else earlier.learnt_from(data.plan, data.recordings):
        data.plan = data.plan.without(left_out)
        if not data.plan.test:
            raise InputError(f"{earlier.key} trained on all of the test part. Use its split, or other data.")
        say(f"{len(left_out)} recordings are left out of the test, as {earlier.key} trained on them.")
    overview = _describe(data, config)
    overview |= earlier.legacy(overview, data.plan)
    return overview | {"init_from": str(config["init_from"]), "left_out": left_out}


def _explained(model: TrainedModel, data: VibrationDataModule) -> dict[str, Any]:
    if not isinstance(model.classifier, Network):
        return {}
    return explanation(model.classifier.cpu(), data.classes, data.by_class(data.plan.test, _EXPLAINED))


def _with_machine(model: TrainedModel, data: VibrationDataModule, adapted: bool) -> TrainedModel:
    """The model with the rate, band and bearing of its training signal."""
    first, *_ = known = data.plan.parts.train or data.plan.parts.test
    orders = first.orders if all(own.orders == first.orders for own in known) else None
    model = replace(
        model, fs_hz=first.fs_hz, bandwidth_hz=first.bandwidth_hz, orders=orders, channels=data.channels
    )
    # An adapted model is meant for the other side's signal, which must therefore be familiar to it.
    heard = [*data.plan.parts.train, *(own.recording for own in data.plan.unlabelled if adapted)]
    return replace(model, profile=profile(heard), simulated=data.dataset.simulated)


def _score(model: TrainedModel, data: VibrationDataModule, config: Settings, job: Job) -> dict[str, Any]:
    if isinstance(model.classifier, Network):
        model.classifier.to(job.device)
    metrics = score_test_part(
        model, data.plan.test, data.windowing, config.get("scores"), job.seed, job.folder
    )
    return metrics | {"seconds": job.seconds}
