"""The DDPM against the paper's recipe, which is timed for a few steps and extrapolated. Needs CWRU."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch

from benchmarks.commands import train
from benchmarks.measure import Row, agree, job, timed
from benchmarks.stock import PAPER, SHAPE, Stock
from fd.augment.saved import load_generator
from fd.training.sampling import BLOCK

_SETTINGS = (
    "data=cwru",
    "split=condition",
    "trainer.max_steps=200",
    "model=cnn",
    "input=stft",
    "report=false",
)
_FAULTS = 3
_PEER = "paper's recipe (extrapolated)"


def sampling_seconds(run: Path, steps: int) -> float:
    """For one image."""
    generator = load_generator(run / "generator" / "0").generator
    generator.sampler_steps = steps
    mixed = job(str(run), 1).settings["precision"] == "bf16-mixed"
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, mixed):
        labels = torch.ones(BLOCK, dtype=torch.int64)
        return timed(lambda: generator.sample(labels, torch.Generator()), 1 if steps > 100 else 3)[0] / BLOCK


def rows() -> Iterator[Row]:
    stock, batch = Stock("cpu"), torch.rand(4, *SHAPE)
    per_class = timed(lambda: stock.train(batch, 1), 2)[0] / len(batch) * PAPER.batch_size * PAPER.steps
    paper_sampling = timed(lambda: stock.sample(4, 2), 2)[0] / 8 * PAPER.sampler_steps
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        generated = (*_SETTINGS, "augment.keep_real=false", "augment.ratio=2")
        runs = [
            train(folder / "few", folder, *generated),
            train(folder / "all", folder, *generated, "augment.sampler_steps=1000"),
            train(folder / "real", folder, *_SETTINGS, "augment=none"),
        ]
        few_seconds, all_seconds = (sampling_seconds(folder / "few", steps) for steps in (15, 1000))
    few, every, real = (metrics["balanced_accuracy"] for _, metrics in runs)
    useful = agree(
        few > real - 0.03, f"a CNN scores {few:.1%} on our generated faults alone, {real:.1%} on real ones"
    )
    equal = agree(few > every - 0.03, f"a CNN scores {few:.1%} after 15 steps, {every:.1%} after 1000")
    yield Row(
        "DDPM training (ours: the whole run)",
        _PEER,
        _FAULTS * per_class,
        runs[0][0].cpu_seconds,
        useful,
    )
    yield Row(
        "DDPM sampling, per image",
        _PEER,
        paper_sampling,
        few_seconds,
        "the peer's network is untrained",
    )
    yield Row(
        "DDPM few-step sampling, per image", "1000 steps of our network", all_seconds, few_seconds, equal
    )
