"""Scores a trained model and fills its run folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fd.augment.saved import load_generator
from fd.components import Settings
from fd.data.windowing import Cut, count_windows, thin
from fd.evaluation.metrics_file import write_metrics
from fd.evaluation.quality import image_quality
from fd.evaluation.scoring import predict, score
from fd.models.base import Examples
from fd.models.network import Network
from fd.models.saved import save_model
from fd.models.trained import TrainedModel
from fd.storage import atomic
from fd.thinning import evenly
from fd.training.examples import Encoder
from fd.training.fitting import History
from fd.training.job import Job
from fd.training.plan import Plan
from fd.training.trainer import work_device

_HELD_OUT, _TRAINING, _KEPT = 100, 2000, 8  # per class: images for the quality scores, and for sweep reports


def save_results(
    model: TrainedModel,
    plan: Plan,
    train: Examples,
    generated: Mapping[str, Tensor],
    history: History,
    overview: dict[str, Any],
    job: Job,
) -> dict[str, Any]:
    """`train` is the training part before the augment stage, which added `generated`."""
    if getattr(model.classifier, "saveable", True):
        save_model(model, job.folder / "model")
    real, held = count_windows(plan.train), train.labels.bincount(minlength=len(plan.classes)).tolist()
    replaced = () if job.config["augment"]["keep_real"] else generated
    counts = {
        "real": {name: 0 if name in replaced else real[name] for name in plan.classes},
        "waveform": {
            name: 0 if name in replaced else held[i] - real[name] for i, name in enumerate(plan.classes)
        },
        "generated": {name: len(generated.get(name, ())) for name in plan.classes},
    }
    metrics = score_model(model, plan.test, job.config, job.folder) | overview
    metrics |= {"counts": counts, "seconds": job.seconds, "calibrated": model.temperature is not None}
    metrics["curves"] = {"classifier": history} if history else {}
    drawn = generator_folders(job.folder) if generated else []
    for folder in drawn:
        trained = load_generator(folder)
        metrics["curves"]["generator" + f" of {trained.classes[0]}" * (len(drawn) > 1)] = trained.history
    images = by_class(train, plan.classes, _TRAINING if drawn else _HELD_OUT)
    if drawn:
        metrics["quality"] = image_quality(generated, images, held_out_images(plan))
        with atomic(job.folder / "samples.npz") as draft:
            pairs = {name: (images[name][:_KEPT], made[:_KEPT]) for name, made in generated.items()}
            count = min(len(side) for pair in pairs.values() for side in pair)
            real_side, made_side = (
                np.stack([pair[side][:count] for pair in pairs.values()]) for side in (0, 1)
            )
            np.savez_compressed(draft, classes=list(pairs), real=real_side, generated=made_side)
    if job.config["report"]:
        from fd.report.run import write_run_report

        write_run_report(job.folder, metrics, images, generated)
    write_metrics(job.folder, metrics)
    return metrics


def score_model(model: TrainedModel, test: Sequence[Cut], config: Settings, folder: Path) -> dict[str, Any]:
    """The scores on the test windows, whose probabilities go to the folder's `predictions.npz`."""
    if isinstance(model.classifier, Network):
        model.classifier.to(work_device(config["trainer"]))
    predictions = predict(model, test, config["data"]["test_snr_db"], config["seed"])
    with atomic(folder / "predictions.npz") as draft:
        np.savez(
            draft, probabilities=predictions.probabilities, labels=predictions.labels, classes=model.classes
        )
    metrics = score(predictions, model.classes)
    if (snr_db := config["data"]["stress_snr_db"]) is not None:
        noisy = score(predict(model, test, snr_db, config["seed"]), model.classes)
        metrics["noisy_balanced_accuracy"] = noisy["balanced_accuracy"]
    return metrics


def generator_folders(run: Path) -> list[Path]:
    return sorted(run.glob("generator/[0-9]*"))


def by_class(examples: Examples, classes: Sequence[str], most: int) -> dict[str, Tensor]:
    """Up to `most` inputs of each class that has any, evenly spread."""
    rows = {name: (examples.labels == label).nonzero().flatten() for label, name in enumerate(classes)}
    return {name: examples.inputs[evenly(own, most)] for name, own in rows.items() if len(own)}


def held_out_images(plan: Plan) -> dict[str, Tensor]:
    """A sample of the test part's inputs, by class."""
    encoder, images = Encoder(plan.input, plan.classes, torch.device("cpu")), dict[str, list[Tensor]]()
    for cut in thin(plan.test, _HELD_OUT):
        images.setdefault(cut.recording.label, []).extend(encoder(batch).inputs for batch in cut.batches())
    return {name: torch.cat(pieces) for name, pieces in images.items()}
