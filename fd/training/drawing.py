"""Draws new images from a finished run's generators, and judges them."""

import json
import tempfile
from pathlib import Path

import numpy as np
import torch

from fd.augment.saved import load_generator
from fd.errors import InputError, require_count
from fd.evaluation.quality import image_quality
from fd.report.samples import write_samples
from fd.storage import atomic, write_text
from fd.training.console import say, show_table
from fd.training.examples import Encoder
from fd.training.job import Job
from fd.training.plan import make_plan, open_dataset
from fd.training.results import by_class, generator_folders, held_out_images
from fd.training.run import training_examples
from fd.training.sampling import draw


def draw_from_run(run: Path, count: int, job: Job) -> None:
    """Writes `count` images of each class to the job's folder. The job has the run's own settings."""
    require_count("count", count)
    if not generator_folders(run):
        raise InputError(
            f"{run} has no generator. Train one, for example with model=cnn augment=ddpm and a ratio above 0."
        )
    plan = make_plan(job.config, open_dataset(job.config["data"]).load())
    train = training_examples(
        plan, Encoder(plan.input, plan.classes, torch.device("cpu")), job.config["waveform"], job
    )
    real = by_class(train, plan.classes, 2000)
    generated: dict[str, torch.Tensor] = {}
    for trained in map(load_generator, generator_folders(run)):
        with tempfile.TemporaryDirectory(dir=job.scratch) as blocks:
            images = draw(
                trained.generator, dict.fromkeys(range(len(trained.classes)), count), Path(blocks), job
            )
        generated |= {trained.classes[label]: members for label, members in images.items()}
    with atomic(job.folder / "generated.npz") as draft:
        labels = np.repeat(list(generated), count)
        np.savez_compressed(draft, images=torch.cat(list(generated.values())).numpy(), labels=labels)
    quality = image_quality(generated, real, held_out_images(plan))
    write_samples(job.folder, real, generated, quality)
    write_text(job.folder / "quality.json", json.dumps(quality, indent=2) + "\n")
    show_table(
        ("score", "value"),
        ((key, "-" if value is None else f"{value:.4f}") for key, value in quality.items()),
    )
    say(f"Results: {job.folder}")
