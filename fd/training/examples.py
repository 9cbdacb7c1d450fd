"""Turns windows into inputs, which are mapped from disk so that their number does not bound memory."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from fd.errors import InputError
from fd.inputs.base import Input
from fd.models.base import Examples
from fd.signals.windows import Batch

_CHUNK = 256


class Encoder:
    """Applies an input, and numbers the classes and the source recordings."""

    def __init__(self, input: Input, classes: Sequence[str], device: torch.device) -> None:
        self.input, self.classes, self.device = input, classes, device
        self.sources: dict[str, int] = {}

    def __call__(self, batch: Batch) -> Examples:
        windows = torch.from_numpy(np.ascontiguousarray(batch.samples, np.float32)).to(self.device)
        inputs = torch.cat([self.input(chunk, batch.machine).cpu() for chunk in windows.split(_CHUNK)])
        examples = unsourced(inputs, self.classes.index(batch.label))
        if batch.source and batch.starts is not None:
            examples.spans[:, 0] = self.sources.setdefault(batch.source, len(self.sources))
            examples.spans[:, 1], examples.spans[:, 2] = batch.starts, batch.starts + windows.shape[1]
        return examples


def unsourced(inputs: Tensor, label: int) -> Examples:
    """Examples of one class that come from no single stretch of signal."""
    return Examples(inputs, torch.full((len(inputs),), label), np.full((len(inputs), 3), -1))


def chunks(examples: Examples, keep: Tensor | None = None) -> Iterator[Examples]:
    """The examples, or those that the mask keeps, a few at a time."""
    rows = torch.arange(len(examples)) if keep is None else keep.nonzero().flatten()
    for chunk in rows.split(_CHUNK):
        yield Examples(examples.inputs[chunk], examples.labels[chunk], examples.spans[chunk.numpy()])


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
        inputs = np.memmap(file, np.float32, "r+").reshape(-1, *shape)
    return Examples(torch.from_numpy(inputs), torch.cat(labels), np.concatenate(spans))
