"""The augment stage: a remedy, or generators of images or of signal that are drawn from."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fd.augment.base import Augmenter, Remedy
from fd.augment.jitter import Jitter
from fd.augment.saved import TrainedGenerator, save_generator
from fd.augment.takes import CLIP_WINDOWS, MOST_CLIPS, Played, channel_takes
from fd.augment.waveform import Material, Waveform
from fd.components import Settings, build, find, split_settings, title
from fd.data.windowing import count_windows
from fd.errors import InputError, require_number
from fd.models.base import Examples
from fd.report.console import say
from fd.signals.bearing import NORMAL
from fd.training.batches import chunks, gather, unsourced
from fd.training.callbacks import History
from fd.training.cluster import leader_decides
from fd.training.datamodule import VibrationDataModule, component
from fd.training.generators import Generators, Schooling
from fd.training.job import Job
from fd.training.sampling import BLOCK, draw, play

_AUTO = 2000  # inputs for each class, with ratio=auto
_WINDOWS_PER_CLIP = 8
_AS_DRAWN = Jitter(speed=0, gain_db=0, noisy_share=0)


@dataclass(frozen=True)
class Augmentation:
    """The keys of the `augment` group that say what is added."""

    ratio: float | str = 0.5
    keep_real: bool = True
    learn_healthy: bool = True
    lessons: str | Settings | None = None  # for a generator of images
    variation: str | Settings | None = None  # this and the next, for a generator of signal
    rpm: float | Sequence[float] | None = None


class AugmentStage:
    """Refuses bad settings, and inputs that the augmenter cannot take, before anything is trained."""

    def __init__(self, settings: Settings, data: VibrationDataModule, job: Job) -> None:
        self.plan, rest = split_settings(Augmentation, "augment", settings)
        schooling, self.settings = split_settings(Schooling, "augment", rest)
        self.kind: Any = find(Augmenter, self.settings)
        self.data, self.job, self.curves = data, job, dict[str, History]()
        self.taught: Examples | None = None  # what a generator of images learnt from
        self.played: Played = {}  # what a generator of signal drew
        if self.plan.ratio not in ("auto", "balance"):
            require_number("augment.ratio (or auto, or balance)", self.plan.ratio, least=0)
        if not self.plan.keep_real and (self.plan.ratio == 0 or self.kind.sample is Remedy.sample):
            raise InputError(
                "augment.keep_real=false leaves no faults to train on. Use a generator and a ratio above 0."
            )
        signal = getattr(self.kind, "draws_signal", False)
        for key in ("lessons",) if signal else ("variation", "rpm"):
            if getattr(self.plan, key) is not None:
                raise InputError(f"augment.{key} does not apply to augment={title(settings)}. Leave it out.")
        self.lessons, self.speeds = (
            waveform_stage("lessons", self.plan.lessons),
            speeds("augment.rpm", self.plan.rpm),
        )
        variation = waveform_stage("variation", self.plan.variation) or _AS_DRAWN
        if not isinstance(variation, Jitter):
            raise InputError("augment.variation: give jitter, vary, vary_clean or null.")
        self.variation = variation
        if issubclass(self.kind, Remedy):
            if schooling.init_from is not None:
                raise InputError(
                    f"augment={title(settings)} trains no generator. Leave out augment.init_from."
                )
            if self.settings.pop("steps", None) is not None:
                say(f"augment={title(settings)} trains no generator, so augment.steps does not apply.")
            self.remedy = build(Remedy, self.settings, data.task.shape, data.task.classes)
        elif self.plan.ratio != 0:
            self.generators = Generators(self.settings, schooling, data.task.shape, job)

    def __call__(self) -> Tensor | None:
        """Adds to the data module's training set. Returns any class weights for the loss."""
        data, counts, weights = self.data, self._wanted(), None
        if issubclass(self.kind, Remedy):
            self.remedy.fit(data.train.inputs, data.train.labels)
            wanted = {data.classes.index(name): count for name, count in counts.items()}
            data.generated, weights = self.remedy.sample(wanted, self.job.seed), self.remedy.class_weights()
        elif counts:
            drawn = self._signal(counts) if self.kind.draws_signal else self._images(counts)
            data.generated = {data.classes.index(name): inputs for name, inputs in drawn.items()}
        data.generated = {
            label: gather([unsourced(inputs, label)], data.scratch).inputs
            for label, inputs in data.generated.items()
            if len(inputs)
        }
        data.replaced = [] if self.plan.keep_real else list(data.generated)
        return weights

    def _wanted(self) -> dict[str, int]:
        """How many inputs to add to each class. Without real windows, a fault's simulated ones count."""
        data, ratio, real = self.data, self.plan.ratio, count_windows(self.data.plan.train)
        held = dict(
            zip(data.classes, data.train.labels.bincount(minlength=len(data.classes)).tolist(), strict=True)
        )
        faults = [name for name in data.classes if name != NORMAL and held[name]]
        if isinstance(ratio, str):
            counts = {name: _AUTO if ratio == "auto" else max(held.values()) - held[name] for name in faults}
        else:
            counts = {name: round(ratio * (real[name] or held[name])) for name in faults}
        generates = not (issubclass(self.kind, Remedy) or self.kind.per_class)
        if generates and self.plan.learn_healthy and held.get(NORMAL) and faults:
            # Were only faults generated, any mark of the generator would be a sign of a fault.
            healthy = round(sum(counts.values()) / len(faults))
            counts = {NORMAL: healthy} | {
                name: own + healthy if ratio == "balance" else own for name, own in counts.items()
            }
        return {name: count for name, count in counts.items() if count}

    def _learnt(self, present: Sequence[str]) -> list[str]:
        return [
            own for own in self.data.classes if own in present and (self.plan.learn_healthy or own != NORMAL)
        ]

    def _images(self, counts: Mapping[str, int]) -> dict[str, Tensor]:
        data, drawn = self.data, dict[str, Tensor]()
        self.taught = examples = taught(data, self.lessons)
        learnt = self._learnt([data.classes[label] for label in data.train.labels.unique()])
        for names in [[name] for name in counts] if self.kind.per_class else [learnt]:
            group = torch.tensor([data.classes.index(name) for name in names])
            keep = torch.isin(examples.labels, group)
            train = examples if keep.all() else gather(chunks(examples, keep), self.job.cache.scratch)
            train = replace(train, labels=torch.searchsorted(group, train.labels))
            signal = (own.samples for own in data.plan.parts.train)
            with self.generators.trained(names, train, *signal) as (trained, folder):
                drawn |= draw(trained, {own: counts[own] for own in names if own in counts}, folder, self.job)
            self._keep(trained)
        return drawn

    def _signal(self, counts: Mapping[str, int]) -> dict[str, Tensor]:
        data, job = self.data, self.job
        takes, *_ = channels = channel_takes(data.plan.training_signal())
        counts = {name: count for name, count in counts.items() if name in takes.by_label}
        if not counts.keys() - {NORMAL}:
            raise InputError(
                f"augment={title(self.settings)} needs some real signal of a fault. Use augment=none."
            )
        names, rng = self._learnt(list(takes.by_label)), np.random.default_rng([job.seed, 5])
        length = CLIP_WINDOWS * max(map(data.plan.length, takes.machines(self.speeds)))
        rows = (
            unsourced(own, label)
            for label, name in enumerate(names)
            for own in self.kind.crops([take for each in channels for take in each.by_label[name]], rng)
        )
        clips = {
            name: min(max(math.ceil(own / _WINDOWS_PER_CLIP), BLOCK), MOST_CLIPS)
            for name, own in counts.items()
        }
        with self.generators.trained(names, gather(rows, job.cache.scratch)) as (trained, folder):
            self.played = play(trained, channels, clips, length, self.speeds, folder, job)
        self._keep(trained)
        return {name: self._windows(name, count).inputs for name, count in counts.items()}

    def _windows(self, name: str, count: int) -> Examples:
        data, label = self.data, self.data.classes.index(name)
        material = Material([recording for _, recording in self.played[name]], (), data.plan.length)
        batches = replace(self.variation, windows=count)(
            material, np.random.default_rng([self.job.seed, 6, label])
        )
        return data.examples(batches, data.windowing.train_snr_db, 7, label)

    def _keep(self, trained: TrainedGenerator) -> None:
        leader_decides(
            partial(save_generator, trained, self.job.folder / "generator" / str(len(self.curves)))
        )
        self.curves[f"generator of {trained.classes[0]}" if self.kind.per_class else "generator"] = (
            trained.history
        )


def taught(data: VibrationDataModule, lessons: Waveform | None) -> Examples:
    """What a generator of images learns from."""
    if not (lessons and data.plan.train):
        return data.train
    return gather(chain(chunks(data.train), chunks(data.lessons(lessons))), data.scratch)


def speeds(key: str, given: float | Sequence[float] | None) -> list[float] | None:
    listed = None if given is None else list(given) if isinstance(given, list | tuple) else [given]
    for rpm in listed or ():
        require_number(key, rpm, least=1)
    return listed  # type: ignore[return-value]


def waveform_stage(key: str, given: str | Settings | None) -> Waveform | None:
    """From an option of the `waveform` group, or its settings."""
    stage = component(Waveform, "waveform", given) if given else None
    if stage and stage.per_batch:
        raise InputError(f"Leave out augment.{key}.per_batch: the augment stage makes one fixed set.")
    return stage if stage and type(stage).__call__ is not Waveform.__call__ else None
