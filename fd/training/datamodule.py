"""From recordings to batches: the split, the windows, the waveform stage and the input."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from fd.augment.waveform import Material, Waveform
from fd.components import Settings, build, construct, split_settings, title
from fd.config import option
from fd.data.base import Dataset
from fd.data.plan import Plan, make_plan
from fd.data.splits import Split
from fd.data.windowing import Windowing, Windows, count_windows, thin
from fd.errors import require_count, require_within
from fd.inputs.base import Input
from fd.models.base import Examples, Task
from fd.signals.noise import add_noise
from fd.signals.recording import Recording
from fd.signals.windows import Batch
from fd.training.batches import CHUNK, Batches, chunks, gather, unsourced
from fd.training.cache import Cache


def component[T](base: type[T], group: str, given: str | Settings | T) -> T:
    settings = option(group, given) if isinstance(given, str) else given
    if not isinstance(settings, Mapping):
        return settings
    return construct(base, group, settings) if base is Split else build(base, settings)


class VibrationDataModule(Batches):
    """Each stage is the name of an option, its settings, or the component itself.

    `data` may also be a list of recordings at one rate. `keys` are those of the `data` group, such as
    `window`. The share `unlabelled` of the test part is set aside for a `ClassifierModule` to adapt to.
    Nothing is read or computed before it is needed.
    """

    def __init__(
        self,
        data: str | Settings | Dataset | Sequence[Recording] = "simulated",
        input: str | Settings | Input = "sdp",
        split: str | Settings | Split = "auto",
        waveform: str | Settings | Waveform = "none",
        batch_size: int = 64,
        seed: int = 0,
        drop_last: bool = False,
        device: str | torch.device = "cpu",
        scratch: Path | None = None,
        unlabelled: float = 0.0,
        **keys: Any,
    ) -> None:
        require_within("adapt.share", unlabelled, (0, 0.9))
        require_count("batch_size", batch_size)
        super().__init__(None, batch_size, seed, drop_last)
        data = option("data", data) if isinstance(data, str) else data
        if isinstance(data, Mapping):
            self.windowing, own = split_settings(Windowing, "data", {**data, **keys})
            self.name, self.dataset = title(data), build(Dataset, own)
        else:
            self.dataset = data if isinstance(data, Dataset) else Dataset()
            self.name, self.windowing = type(data).__name__, construct(Windowing, "data", keys)
            if not isinstance(data, Dataset):
                self.recordings = list(data)
        self.input, self.split = component(Input, "input", input), component(Split, "split", split)
        self.waveform = component(Waveform, "waveform", waveform)
        self.device, self.scratch = device, scratch or Cache.at().scratch
        self.redrawn, self.share = self.waveform.per_batch, unlabelled
        self.features: Callable[[Tensor], Tensor] | None = None  # computed ahead, in place of the inputs
        self.generated: dict[int, Tensor] = {}  # inputs that the augment stage adds, by label
        self.replaced: list[int] = []  # the labels whose own windows are then left out
        self._sources: dict[str, int] = {}

    @cached_property
    def recordings(self) -> list[Recording]:
        return self.dataset.load()

    @cached_property
    def plan(self) -> Plan:
        """Where each part's windows lie."""
        supplied = self.waveform.supplies(list(dict.fromkeys(own.label for own in self.recordings)))
        return make_plan(
            self.recordings,
            self.dataset,
            self.split,
            self.windowing,
            self.input,
            supplied,
            self.seed,
            self.share,
        )

    @property
    def classes(self) -> tuple[str, ...]:
        """In the order of the labels."""
        return self.plan.classes

    @cached_property
    def task(self) -> Task:
        first = replace(self.plan.test[0], starts=self.plan.test[0].starts[:1])
        shape = self.inputs(next(first.batches())).shape[1:]
        return Task(tuple(shape), len(self.classes), self.input.picture)

    @cached_property
    def train(self) -> Examples:
        """The real training windows, followed by those of the waveform stage."""
        return self.with_waveform(self.waveform)

    @cached_property
    def validation(self) -> Examples | None:
        windows = self.plan.validation
        return self.examples(_batches(windows), self.windowing.train_snr_db, 3) if windows else None

    @cached_property
    def test(self) -> Examples:
        return self.examples(_batches(self.plan.test), self.windowing.test_snr_db, 1)

    @cached_property
    def unlabelled(self) -> Tensor | None:
        """Inputs of the signal that was set aside from the test part, in the test's noise."""
        if not self.plan.unlabelled:
            return None
        batches = self._noisy(_batches(self.plan.unlabelled), self.windowing.test_snr_db, 10)
        return self._featured(unsourced(self.inputs(batch), -1) for batch in batches).inputs

    @property
    def channels(self) -> tuple[str | int, ...]:
        """What picks each from a file, if there are several."""
        count = len((first := self.recordings[0]).by_channel)
        return () if count == 1 else first.channels or tuple(range(count))

    def with_waveform(self, stage: Waveform, epoch: int = 0) -> Examples:
        streams = [epoch] if epoch else []
        added = stage(self._material(), np.random.default_rng([self.seed, 4, *streams]))
        return self.examples(
            chain(_batches(self.plan.train), added), self.windowing.train_snr_db, 2, *streams
        )

    def lessons(self, stage: Waveform) -> Examples:
        """A waveform stage's windows alone."""
        added = stage(self._material(), np.random.default_rng([self.seed, 8]))
        return self.examples(added, self.windowing.train_snr_db, 9)

    def _material(self) -> Material:
        plan = self.plan
        # Without training signal, the rate, speed and bearing to prepare for are those of the test part.
        machines = list(dict.fromkeys(own.machine for own in plan.parts.train or plan.parts.test))
        return Material(plan.training_signal(), machines, plan.length, len(self.channels) or 1)

    def counts(self) -> dict[str, dict[str, int]]:
        """Each class's training examples, by where they come from."""
        real, held = count_windows(self.plan.train), self.train.labels.bincount(minlength=len(self.classes))
        counts: dict[str, dict[str, int]] = {"real": {}, "waveform": {}, "generated": {}}
        for label, name in enumerate(self.classes):
            counts["real"][name] = 0 if label in self.replaced else real[name]
            counts["waveform"][name] = 0 if label in self.replaced else int(held[label]) - real[name]
            counts["generated"][name] = len(self.generated.get(label, ()))
        return counts

    def training_set(self, epoch: int = 0) -> Examples:
        examples = self.with_waveform(self.waveform, epoch) if epoch else self.train
        if not (self.generated or self.features):
            return examples
        kept = chunks(examples, ~torch.isin(examples.labels, torch.tensor(self.replaced, dtype=torch.int64)))
        return self._featured(chain(kept, (unsourced(own, label) for label, own in self.generated.items())))

    def val_dataloader(self) -> DataLoader | list[DataLoader]:
        return self._loader(self.validation) if self.validation else []

    def test_dataloader(self) -> DataLoader:
        return self._loader(self.test)

    def predict_dataloader(self) -> DataLoader:
        """The test part."""
        return self.test_dataloader()

    def by_class[T](self, windows: Sequence[Windows], most: int) -> dict[str, Tensor]:
        """The inputs of about `most` of these windows in each class, without noise."""
        return self.examples(_batches(thin(windows, most))).by_class(self.classes)

    def inputs(self, batch: Batch) -> Tensor:
        windows = torch.from_numpy(np.ascontiguousarray(batch.samples, np.float32)).to(self.device)
        return torch.cat([self.input.stacked(chunk, batch.machine).cpu() for chunk in windows.split(CHUNK)])

    def encode(self, batch: Batch) -> Examples:
        """Applies the input, and numbers the classes and the source recordings."""
        examples = unsourced(self.inputs(batch), self.classes.index(batch.label))
        if batch.source and batch.starts is not None:
            examples.spans[:, 0] = self._sources.setdefault(batch.source, len(self._sources))
            examples.spans[:, 1], examples.spans[:, 2] = batch.starts, batch.starts + batch.samples.shape[-1]
        return examples

    def examples(self, batches: Iterable[Batch], snr_db: float | None = None, *streams: int) -> Examples:
        return gather(map(self.encode, self._noisy(batches, snr_db, *streams)), self.scratch)

    def _noisy(self, batches: Iterable[Batch], snr_db: float | None, *streams: int) -> Iterable[Batch]:
        if snr_db is None:
            return batches
        rng = np.random.default_rng([self.seed, *streams])
        return (replace(own, samples=add_noise(own.samples, snr_db, rng)) for own in batches)

    def _featured(self, pieces: Iterable[Examples]) -> Examples:
        features = self.features or (lambda inputs: inputs)
        return gather(
            (replace(own, inputs=features(own.inputs)) for own in filter(len, pieces)), self.scratch
        )

    def _loader(self, examples: Examples) -> DataLoader:
        examples = self._featured(chunks(examples)) if self.features else examples
        return self.in_order(examples.inputs, examples.labels)


def _batches(windows: Iterable[Windows]) -> Iterator[Batch]:
    return (batch for own in windows for batch in own.batches())
