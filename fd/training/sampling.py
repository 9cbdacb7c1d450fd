"""Draws from a trained generator, in blocks that the cache, the ranks and the ratios share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.utils.data import DataLoader

from fd.augment.generator import Generator
from fd.augment.saved import TrainedGenerator
from fd.augment.takes import Clip, Played, Takes
from fd.bundle import load_bundle, save_bundle
from fd.errors import InputError
from fd.signals.recording import Recording, stack
from fd.storage import digest
from fd.training.batches import derived_seed
from fd.training.cache import read_whole
from fd.training.cluster import leader_decides, wait_for_all
from fd.training.job import Job, running

BLOCK = 32  # drawn at once; a block depends only on the seed, the class, its own number and its cues


@dataclass(frozen=True, eq=False)
class _Block:
    label: int
    number: int
    cues: tuple[Tensor, ...] = ()  # what the generator is told besides the class, a row for each sample

    def place(self, folder: Path) -> Path:
        return folder / f"{self.label}-{self.number}-{digest(*self.cues)}"


class _Sampler(LightningModule):
    """Stores each block as it is finished. The ranks take turns."""

    def __init__(self, generator: Generator, blocks: Sequence[_Block], folder: Path, seed: int) -> None:
        super().__init__()
        self.generator, self.blocks, self.folder, self.seed = generator, blocks, folder, seed

    def predict_step(self, index: int) -> None:
        if index % self.trainer.world_size == self.global_rank:
            block = self.blocks[index]
            rng = torch.Generator().manual_seed(derived_seed(self.seed, block.label, block.number))
            labels = torch.full((BLOCK,), block.label, device=self.device)
            drawn = self.generator.sample(labels, rng, *(own.to(self.device) for own in block.cues)).float()
            save_bundle(block.place(self.folder), "samples", {"rank": self.global_rank}, {"images": drawn})


def draw(trained: TrainedGenerator, counts: Mapping[str, int], folder: Path, job: Job) -> dict[str, Tensor]:
    """`counts[name]` images of each class, drawing only the blocks that `folder` lacks."""
    blocks = {
        name: [_Block(trained.classes.index(name), number) for number in range(math.ceil(count / BLOCK))]
        for name, count in counts.items()
    }
    return {name: own[: counts[name]] for name, own in _drawn(trained.generator, blocks, folder, job).items()}


def play(
    trained: TrainedGenerator,
    channels: Sequence[Takes],
    counts: Mapping[str, int],
    length: int,
    speeds: Sequence[float] | None,
    folder: Path,
    job: Job,
) -> Played:
    """Like `draw`, for a generator of signal: clips of `length` samples, each beside what was asked for.

    The channels of a clip are drawn one by one, to the impacts that each had over the same stretch.
    """
    generator: Any = trained.generator
    each: dict[str, list[list[tuple[Clip, Recording]]]] = {name: [] for name in counts}
    for channel, takes in enumerate(channels):
        clips, blocks = {}, {}
        for name, count in counts.items():
            label, groups = trained.classes.index(name), math.ceil(count / BLOCK)
            choosing, cueing = np.random.default_rng([job.seed, label]).spawn(2)
            clips[name] = list(islice(takes.clips(name, speeds, choosing), BLOCK * groups))
            cues = (
                generator.cue(clips[name][n * BLOCK : (n + 1) * BLOCK], length, cueing) for n in range(groups)
            )
            blocks[name] = [_Block(label, n * len(channels) + channel, (own,)) for n, own in enumerate(cues)]
        rng = np.random.default_rng([job.seed, len(trained.classes)])
        for name, drawn in _drawn(generator, blocks, folder, job).items():
            pairs = zip(clips[name][: counts[name]], drawn.numpy(), strict=False)
            each[name].append([(clip, clip.recording(own[:length], rng)) for clip, own in pairs])
    return {
        name: [(pairs[0][0], stack([made for _, made in pairs])) for pairs in zip(*own, strict=True)]
        for name, own in each.items()
    }


def _drawn(
    generator: Generator, blocks: Mapping[str, Sequence[_Block]], folder: Path, job: Job
) -> dict[str, Tensor]:
    wanted = [block for own in blocks.values() for block in own]
    if missing := leader_decides(
        lambda: [own for own in wanted if not read_whole(own.place(folder), "samples")]
    ):
        loader: DataLoader = DataLoader(range(len(missing)), batch_size=None)  # type: ignore[arg-type]
        trainer = job.trainer(job.shared | {"fast_dev_run": False}, "sampling")
        with job.timed("sampling"), running():
            trainer.predict(_Sampler(generator, missing, folder, job.seed), loader, return_predictions=False)
            wait_for_all()
    drawn = {
        name: torch.cat(
            [load_bundle(block.place(folder), "samples", lambda _, kept: kept["images"]) for block in own]
        )
        for name, own in blocks.items()
    }
    if not all(members.isfinite().all() for members in drawn.values()):
        raise InputError("The generator diverged: what it draws holds NaN. Lower augment.lr.")
    return drawn
