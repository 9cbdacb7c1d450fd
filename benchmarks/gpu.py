"""Training and sampling on a GPU against stock diffusers: `python -m benchmarks.gpu`."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from pytorch_lightning import Callback

from benchmarks.stock import PAPER, SHAPE, Stock, paper_generator
from benchmarks.tables import RESULTS
from fd.augment.ddpm import Ddpm
from fd.evaluation.summary import write_csv
from fd.models.base import Examples
from fd.training.datamodule import Batches
from fd.training.fitting import fit
from fd.training.sampling import BLOCK


def clock() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def seconds(work: Callable[[], object]) -> float:
    start = clock()
    work()
    return clock() - start


class LastRound(Callback):
    """Times a round's steps. The last one is past any compiling."""

    def on_train_epoch_start(self, *_: object) -> None:
        self.start = clock()

    def on_train_epoch_end(self, *_: object) -> None:
        self.seconds = clock() - self.start


def measure(
    device: str, steps: int = 100, sampler_steps: int = 1000, batch_size: int = PAPER.batch_size
) -> list[dict]:
    images, labels = torch.rand(batch_size, *SHAPE), torch.zeros(batch_size, dtype=torch.int64)
    stock, paper, timer = Stock(device), paper_generator(PAPER.steps), LastRound()
    stock.train(images, 3)
    stock_step = seconds(lambda: stock.train(images, steps)) / steps
    data = Batches(Examples(images, labels, np.empty(0)), None, 10 * steps, batch_size, seed=0)
    trainer = {"max_steps": 1, "accelerator": device, "devices": 1, "num_nodes": 1, "precision": "auto"}
    with tempfile.TemporaryDirectory() as folder:
        config = {"trainer": trainer, "logger": {"name": "csv"}}
        fit(paper, data, config, "generator", Path(folder), Path(folder), callbacks=[timer])
    stock_image = seconds(lambda: stock.sample(batch_size, sampler_steps)) / batch_size * 1000 / sampler_steps
    paper.sampler_steps = 15
    times = {"training step, paper's network": (stock_step, timer.seconds / data.round_steps, 2)}
    for title, generator, count in (("paper's", paper, batch_size), ("default", Ddpm(SHAPE, 1), BLOCK)):
        generator.to(device).eval()
        chosen, rng = torch.zeros(count, dtype=torch.int64, device=device), torch.Generator()
        with torch.inference_mode(), torch.autocast(device, torch.bfloat16):
            best = min(seconds(lambda: generator.sample(chosen, rng)) for _ in range(2))  # noqa: B023
        times[f"image in 15 steps, {title} network"] = (stock_image, best / count, 30)
    return [
        {"work": work, "stock_seconds": peer, "our_seconds": ours, "ratio": peer / ours, "target": target}
        for work, (peer, ours, target) in times.items()
    ]


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs a CUDA GPU.")
    rows = [row | {"card": torch.cuda.get_device_name()} for row in measure("cuda")]
    write_csv(RESULTS / "gpu.csv", rows)
    print(*rows, sep="\n")
