"""The flow: recordings -> split -> windows -> (+ waveform) -> input -> (+ augment) -> model -> run folder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from fd.augment.waveform import Material, Waveform
from fd.components import Settings, build
from fd.data.windowing import Cut, count_windows
from fd.diagnosis.familiarity import profile
from fd.errors import require_count, require_number
from fd.evaluation.metrics import fit_temperature
from fd.evaluation.scoring import predict
from fd.models.base import Classifier, Examples, Task
from fd.models.trained import TrainedModel
from fd.signals.noise import add_noise
from fd.signals.recording import Recording
from fd.signals.windows import Batch
from fd.training.augmenting import augment, check_augmenter
from fd.training.cache import digest
from fd.training.deepening import fit_deepening
from fd.training.examples import Encoder, gather
from fd.training.fitting import forget_checkpoint
from fd.training.job import Job
from fd.training.overview import describe_data, show_data, show_scores
from fd.training.plan import Plan, make_plan, open_dataset
from fd.training.ranks import leader_decides
from fd.training.results import save_results
from fd.training.trainer import work_device


def run(config: Settings, folder: Path, recordings: Sequence[Recording] | None = None) -> dict[str, Any]:
    """Trains, scores and saves one model, and returns its metrics. `recordings` saves loading them again."""
    require_count("seed", config["seed"], least=0)
    require_number("cache_gb", config["cache_gb"], least=0)
    job = Job(config, folder)
    recordings = recordings or open_dataset(config["data"]).load()
    plan = make_plan(config, recordings)
    encoder = Encoder(plan.input, plan.classes, work_device(config["trainer"]))
    shape = tuple(encoder(next(plan.test[0].batches())).inputs.shape[1:])
    torch.manual_seed(job.seed)
    classifier = build(Classifier, config["model"], Task(shape, len(plan.classes), plan.input.picture))
    check_augmenter(config["augment"], shape, len(plan.classes))
    overview = describe_data(config, recordings, plan)
    show_data(overview)

    train = taught = training_examples(plan, encoder, config["waveform"], job)
    if config["augment"].get("lessons") and config["augment"]["ratio"]:
        taught = training_examples(plan, encoder, config["augment"]["lessons"], job)
    signal = digest(*(recording.samples for recording in plan.parts.train))
    augmented = augment(train, taught, count_windows(plan.train), plan.classes, signal, job)
    validation = None
    if plan.validation:
        validation = gather(map(encoder, _batches(plan.validation, job, stream=3)), job.scratch)
    with job.timed("classifier"):
        classifier, history, job = fit_deepening(
            classifier, augmented.train, validation, augmented.class_weights, job
        )

    def finish() -> dict[str, Any]:
        model = _package(classifier, plan, job)
        return save_results(model, plan, train, augmented.generated, history, overview, job)

    metrics = leader_decides(finish)
    for key in job.unfinished:
        with job.cache.entry(key) as entry:
            forget_checkpoint(entry)
    show_scores(metrics, folder)
    return metrics


def training_examples(plan: Plan, encoder: Encoder, waveform: Settings, job: Job) -> Examples:
    """The real training windows, followed by those of the waveform stage."""
    # Without training signal, the rate, speed and bearing to prepare for are those stated for the test part.
    machines = list(dict.fromkeys(recording.machine for recording in plan.parts.train or plan.parts.test))
    # The leaky split's training recordings hold its test windows too, so only the training windows are lent.
    material = Material(plan.training_signal(), machines, plan.length)
    added = build(Waveform, waveform)(material, np.random.default_rng([job.seed, 4]))
    return gather(map(encoder, _batches(plan.train, job, 2, added)), job.scratch)


def _batches(
    cuts: Sequence[Cut], job: Job, stream: int, added: Iterator[Batch] | None = None
) -> Iterator[Batch]:
    snr_db, rng = job.config["data"]["train_snr_db"], np.random.default_rng([job.seed, stream])
    for source in (*(cut.batches() for cut in cuts), added or ()):
        for batch in source:
            yield batch if snr_db is None else replace(batch, samples=add_noise(batch.samples, snr_db, rng))


def _package(classifier: Classifier, plan: Plan, job: Job) -> TrainedModel:
    """The classifier with its preprocessing, calibrated on the validation part if there is one."""
    known = plan.parts.train or plan.parts.test
    bearings = {recording.orders for recording in known}
    model = TrainedModel(
        classifier.cpu(),
        plan.classes,
        job.config["input"],
        job.config["model"],
        fs_hz=known[0].fs_hz,
        bandwidth_hz=known[0].bandwidth_hz,
        window=plan.window,
        orders=bearings.pop() if len(bearings) == 1 else None,
        profile=profile(plan.parts.train),
    )
    if not plan.validation:
        return model
    held = predict(model, plan.validation, job.config["data"]["train_snr_db"], job.seed)
    return replace(model, temperature=fit_temperature(held.probabilities, held.labels))
