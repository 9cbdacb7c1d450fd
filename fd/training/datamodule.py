"""Serves inputs in rounds of batches. A round depends only on the seed, the rank and its own number."""

import numpy as np
import torch
from pytorch_lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader, TensorDataset

from fd.models.base import Examples

_ROUNDS, _LONGEST_ROUND = 10, 500
_DEVICE_BYTES = 2 << 30  # training inputs up to this size stay on the GPU


def round_seed(seed: int, rank: int, index: int) -> int:
    return int(np.random.SeedSequence([seed, rank, index]).generate_state(1)[0])


class Batches(LightningDataModule):
    """To Lightning a round is an epoch: validation and a checkpoint follow each one."""

    def __init__(
        self,
        train: Examples,
        validation: Examples | None,
        steps: int,
        batch_size: int,
        seed: int,
        balanced: bool = False,
    ) -> None:
        super().__init__()
        self.train = TensorDataset(train.inputs, train.labels)
        self.validation = TensorDataset(validation.inputs, validation.labels) if validation else None
        self.steps, self.batch_size, self.seed = steps, batch_size, seed
        self.round_steps = min(-(-steps // _ROUNDS), _LONGEST_ROUND)
        self.rounds = -(-steps // self.round_steps)
        self.weights = 1 / train.labels.bincount()[train.labels] if balanced else torch.ones(len(train))

    def steps_after(self, rounds: int) -> int:
        return min(rounds * self.round_steps, self.steps)

    def train_dataloader(self) -> DataLoader:
        assert self.trainer is not None
        device, index = self.trainer.strategy.root_device, self.trainer.current_epoch
        if self.train.tensors[0].nbytes <= _DEVICE_BYTES:
            self.train = TensorDataset(*(tensor.to(device) for tensor in self.train.tensors))
        steps = max(1, self.steps_after(index + 1) - self.steps_after(index))
        rng = torch.Generator().manual_seed(round_seed(self.seed, self.trainer.global_rank, index) + 1)
        rows = torch.multinomial(self.weights, steps * self.batch_size, replacement=True, generator=rng)
        return _loader(self.train, rows.split(self.batch_size))

    def val_dataloader(self) -> DataLoader:
        """Every rank scores all of it, so that all keep the same best weights."""
        assert self.validation is not None
        return _loader(self.validation, torch.arange(len(self.validation)).split(self.batch_size))


def _loader(dataset: TensorDataset, batches: tuple[Tensor, ...]) -> DataLoader:
    # With a generator of its own, the loader leaves the seeded global one alone.
    return DataLoader(dataset, batch_size=None, sampler=batches, generator=torch.Generator())
