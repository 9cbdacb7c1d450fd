"""Training and sampling on a GPU against stock diffusers: `python -m benchmarks.gpu`."""

import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np
import torch
from pytorch_lightning import Callback, Trainer

from benchmarks.measure import job
from benchmarks.stock import PAPER, SHAPE, Stock, paper_generator
from benchmarks.tables import RESULTS
from fd.augment.ddpm import Ddpm
from fd.models.base import Examples
from fd.storage import write_csv
from fd.training.batches import Batches
from fd.training.sampling import BLOCK


def clock() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def seconds(work: Callable[[], object]) -> float:
    start = clock()
    work()
    return clock() - start


class TenthEpoch(Callback):
    """Times the tenth epoch, which is past any compiling, and then stops."""

    def on_train_epoch_start(self, *_: object) -> None:
        self.start = clock()

    def on_train_epoch_end(self, trainer: Trainer, *_: object) -> None:
        self.seconds = clock() - self.start
        trainer.should_stop = trainer.current_epoch == 9


def measure(
    device: str, steps: int = 100, sampler_steps: int = 1000, batch_size: int = PAPER.batch_size
) -> list[dict]:
    images, labels = torch.rand(batch_size, *SHAPE), torch.zeros(batch_size, dtype=torch.int64)
    stock, paper, timer = Stock(device), paper_generator(PAPER.steps), TenthEpoch()
    stock.train(images, 3)
    stock_step = seconds(lambda: stock.train(images, steps)) / steps
    # Ten epochs of `steps` batches each.
    data = Batches(Examples(images.repeat(steps, 1, 1, 1), labels.repeat(steps), np.empty(0)), batch_size)
    with tempfile.TemporaryDirectory() as folder:
        own = job(folder, PAPER.steps, device)
        own.fit(paper, data, own.settings, "generator", own.folder, [timer])
    stock_image = seconds(lambda: stock.sample(batch_size, sampler_steps)) / batch_size * 1000 / sampler_steps
    paper.sampler_steps = 15
    times = {"training step, paper's network": (stock_step, timer.seconds / steps)}
    for title, generator, count in (("paper's", paper, batch_size), ("default", Ddpm(SHAPE, 1), BLOCK)):
        generator.to(device).eval()
        chosen, rng = torch.zeros(count, dtype=torch.int64, device=device), torch.Generator()
        with torch.inference_mode(), torch.autocast(device, torch.bfloat16):
            best = min(seconds(lambda: generator.sample(chosen, rng)) for _ in range(2))  # noqa: B023
        times[f"image in 15 steps, {title} network"] = (stock_image, best / count)
    return [
        {"work": work, "stock_seconds": peer, "our_seconds": ours, "ratio": peer / ours}
        for work, (peer, ours) in times.items()
    ]


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs a CUDA GPU.")
    rows = [row | {"card": torch.cuda.get_device_name()} for row in measure("cuda")]
    write_csv(RESULTS / "gpu.csv", rows)
    print(*rows, sep="\n")
