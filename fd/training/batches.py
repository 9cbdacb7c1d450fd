"""Holds inputs in a mapped file, so that their number does not bound memory, and serves them in batches."""

import math
import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from multiprocessing import reduction
from multiprocessing.context import get_spawning_popen
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader, DistributedSampler, TensorDataset

from fd.errors import InputError
from fd.models.base import Examples

CHUNK = 256  # inputs handled at once
_DEVICE_BYTES = 2 << 30  # training inputs up to this size stay on the GPU


def derived_seed(*numbers: int) -> int:
    return int(np.random.SeedSequence(numbers).generate_state(1)[0])


def unsourced(inputs: Tensor, label: int) -> Examples:
    """Examples of one class that come from no single stretch of signal."""
    return Examples(inputs, torch.full((len(inputs),), label), np.full((len(inputs), 3), -1))


def chunks(examples: Examples, keep: Tensor | None = None) -> Iterator[Examples]:
    """The examples, or those that the mask keeps, a few at a time."""
    rows = torch.arange(len(examples)) if keep is None else keep.nonzero().flatten()
    for chunk in rows.split(CHUNK):
        yield Examples(examples.inputs[chunk], examples.labels[chunk], examples.spans[chunk.numpy()])


class _Mapped(Tensor):
    """A tensor in a file. A spawned process maps the same file, where torch would copy it to /dev/shm."""

    descriptor: int
    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @staticmethod
    def of(descriptor: Any, shape: tuple[int, ...]) -> Tensor:
        """Takes over an open file, or what `DupFd` makes of one."""
        descriptor = descriptor if isinstance(descriptor, int) else descriptor.detach()
        with open(descriptor, "r+b", closefd=False) as file:
            mapped = torch.from_numpy(np.memmap(file, np.float32, "r+").reshape(shape)).as_subclass(_Mapped)
        mapped.descriptor = descriptor
        weakref.finalize(mapped, os.close, descriptor)
        return mapped

    def __reduce_ex__(self, protocol: Any) -> Any:
        if os.name == "posix" and get_spawning_popen():
            return _Mapped.of, (reduction.DupFd(self.descriptor), tuple(self.shape))
        return self.as_subclass(Tensor).__reduce_ex__(protocol)

    def __deepcopy__(self, memo: Any) -> Tensor:
        return self.clone()


def gather(pieces: Iterable[Examples], scratch: Path) -> Examples:
    """Joins the pieces in a nameless file in `scratch`, which vanishes with the result or the process."""
    labels, spans, shape = [], [], None
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=scratch) as file:
        for piece in filter(len, pieces):
            shape = piece.inputs.shape[1:]
            file.write(piece.inputs.float().contiguous().numpy().data)
            labels.append(piece.labels)
            spans.append(piece.spans)
        if shape is None:
            raise InputError("There is nothing to train on. Use another split, or waveform=physics.")
        file.flush()
        with torch.inference_mode(False):  # they may be asked for first while a Trainer tests
            inputs = _Mapped.of(os.dup(file.fileno()), (-1, *shape))
            return Examples(inputs, torch.cat(labels), np.concatenate(spans))


class _Tensors(TensorDataset):
    def __getitems__(self, rows: list[int]) -> tuple[Tensor, ...]:
        """A whole batch in one step."""
        return self[(torch.tensor(rows) % len(self)).to(self.tensors[0].device, non_blocking=True)]


class _Order(DistributedSampler):
    """An epoch's order depends on the seed and its number alone. With `weights`, rows are drawn by them."""

    weights: Tensor | None = None
    resumed = (0, 0)  # an epoch, and the rows of it that were served before a checkpoint

    def __iter__(self) -> Iterator[int]:
        rows = list(super().__iter__())
        if self.weights is not None:
            rng = torch.Generator().manual_seed(derived_seed(self.seed, self.epoch, self.rank))
            rows = torch.multinomial(self.weights, len(rows), replacement=True, generator=rng).tolist()
        return iter(rows[self.resumed[1] if self.resumed[0] == self.epoch else 0 :])


class _Loader(DataLoader):
    """Lightning keeps its state in checkpoints, so that training resumes in the middle of an epoch."""

    sampler: _Order
    dataset: Any
    redraw: Callable[[int], tuple[Tensor, Tensor]] | None = None
    served = (0, 0)

    def __iter__(self) -> Any:
        if not isinstance(self.sampler, _Order):  # `overfit_batches` puts another in its place
            yield from super().__iter__()
            return
        epoch, before = self.sampler.epoch, self.sampler.resumed
        rows = before[1] if before[0] == epoch else 0
        if self.redraw and epoch:
            self.dataset.tensors = self.redraw(epoch)
        for batch in super().__iter__():
            rows += len(batch[1])
            self.served = (epoch, rows)
            yield batch
        self.sampler.set_epoch(epoch + 1)  # for a loop without Lightning, which sets it itself

    def state_dict(self) -> dict[str, Any]:
        return {"served": self.served}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.served = self.sampler.resumed = state["served"]


class Batches(LightningDataModule):
    """Serves `(inputs, labels)`. An epoch is one pass over the training set, which the ranks share."""

    def __init__(
        self,
        train: Examples | None,
        batch_size: int,
        seed: int = 0,
        drop_last: bool = False,
        balanced: bool = False,
    ) -> None:
        super().__init__()
        self._train, self.batch_size, self.seed = train, batch_size, seed
        self.drop_last, self.balanced = drop_last, balanced
        self.redrawn = False  # whether each epoch has a training set of its own

    def training_set(self, epoch: int = 0) -> Examples:
        assert self._train is not None
        return self._train

    def train_dataloader(self) -> DataLoader:
        dataset = _Tensors(*self._tensors(0))
        ranks, rank = (self.trainer.world_size, self.trainer.global_rank) if self.trainer else (1, 0)
        order = _Order(dataset, ranks, rank, seed=derived_seed(self.seed))
        if self.balanced:
            labels = dataset.tensors[1].cpu()
            order.weights = 1 / labels.bincount()[labels]
        drop_last = self.drop_last and math.ceil(len(dataset) / ranks) > self.batch_size
        loader = _Loader(
            dataset, batch_size=self.batch_size, sampler=order, collate_fn=tuple, drop_last=drop_last
        )
        loader.redraw = self._tensors if self.redrawn else None
        return loader

    def in_order(self, inputs: Tensor, labels: Tensor) -> DataLoader:
        return DataLoader(_Tensors(inputs, labels), batch_size=self.batch_size, collate_fn=tuple)

    def _tensors(self, epoch: int) -> tuple[Tensor, Tensor]:
        examples = self.training_set(epoch)
        fits = self.trainer and examples.inputs.nbytes <= _DEVICE_BYTES
        device = self.trainer.strategy.root_device if self.trainer and fits else "cpu"
        return examples.inputs.to(device), examples.labels.to(device)
