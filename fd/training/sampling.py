"""Draws a generator's samples in blocks, each stored as it is finished and shared between ranks and runs."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.utils.data import DataLoader

from fd.augment.generator import Generator
from fd.bundle import load_bundle, save_bundle
from fd.errors import InputError
from fd.training.console import progress_bar
from fd.training.datamodule import round_seed
from fd.training.job import Job
from fd.training.ranks import leader_decides, wait_for_all
from fd.training.trainer import make_trainer

BLOCK = 32  # a block depends only on the seed, the class and its own number


class Sampler(LightningModule):
    def __init__(self, generator: Generator, folder: Path, seed: int) -> None:
        super().__init__()
        self.generator, self.folder, self.seed = generator, folder, seed

    def on_predict_start(self) -> None:
        total = int(self.trainer.num_predict_batches[0])
        self.bar = progress_bar("sampling", total, visible=self.trainer.is_global_zero)

    def predict_step(self, block: tuple[int, int]) -> None:
        label, number = block
        rng = torch.Generator().manual_seed(round_seed(self.seed, label, number))
        images = self.generator.sample(torch.full((BLOCK,), label, device=self.device), rng).float()
        save_bundle(
            self.folder / f"{label}-{number}", "samples", {"rank": self.global_rank}, {"images": images}
        )
        self.bar.update()

    def on_predict_end(self) -> None:
        self.bar.close()


def draw(generator: Generator, counts: Mapping[int, int], folder: Path, job: Job) -> dict[int, Tensor]:
    """`counts[label]` images of each label, drawing only the blocks that `folder` lacks."""
    numbers = {label: range(-(-count // BLOCK)) for label, count in counts.items() if count}
    blocks = [(label, number) for label in numbers for number in numbers[label]]
    missing: Any = leader_decides(lambda: [block for block in blocks if not _is_whole(folder, *block)])
    if missing:
        with job.timed("sampling"):
            trainer = make_trainer(job.config["trainer"], default_root_dir=folder.parent)
            loader: DataLoader = DataLoader(missing, collate_fn=_only)
            trainer.predict(Sampler(generator, folder, job.seed), loader, return_predictions=False)
            wait_for_all()
    images = {
        label: torch.cat([_read(folder, label, number) for number in numbers[label]])[: counts[label]]
        for label in numbers
    }
    if not all(members.isfinite().all() for members in images.values()):
        raise InputError("The generator diverged: its images hold NaN. Lower augment.lr.")
    return images


def _only(batch: list[tuple[int, int]]) -> tuple[int, int]:
    return batch[0]


def _read(folder: Path, label: int, number: int) -> Tensor:
    return load_bundle(folder / f"{label}-{number}", "samples", lambda _, tensors: tensors["images"])


def _is_whole(folder: Path, label: int, number: int) -> bool:
    """A damaged block is removed, to be drawn again."""
    try:
        _read(folder, label, number)
    except InputError:
        shutil.rmtree(folder / f"{label}-{number}", ignore_errors=True)
        return False
    return True
