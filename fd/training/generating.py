"""Trains generators, or finds them in the cache, and draws from them."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor

from fd.augment.base import Augmenter
from fd.augment.generator import Generator
from fd.augment.saved import TrainedGenerator, load_generator, save_generator
from fd.components import Settings, build, find
from fd.errors import InputError
from fd.evaluation.quality import correlation
from fd.models.base import Examples
from fd.signals.bearing import NORMAL
from fd.thinning import evenly
from fd.training.cache import digest
from fd.training.console import say
from fd.training.datamodule import Batches
from fd.training.examples import chunks, gather
from fd.training.fitting import fit, forget_checkpoint
from fd.training.job import Job
from fd.training.ranks import leader_decides
from fd.training.sampling import draw

_PREVIEWS = 4  # images of each class for the correlation curve
_PLATEAU_ROUNDS, _PLATEAU_RANGE = 3, 0.005


class CorrelationCurve(Callback):
    """Paper A's progress measure: how generated images correlate with real ones of their class."""

    def __init__(self, train: Examples, stop_on_plateau: bool) -> None:
        rows = {int(label): (train.labels == label).nonzero().flatten() for label in train.labels.unique()}
        self.real = {label: train.inputs[evenly(own, 50)] for label, own in rows.items()}
        self.stop_on_plateau = stop_on_plateau

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        labels = torch.tensor(list(self.real)).repeat_interleave(_PREVIEWS)
        with torch.no_grad(), trainer.precision_plugin.forward_context():
            images = cast(Generator, module.eval()).preview(
                labels.to(module.device), torch.Generator().manual_seed(0)
            )
        module.train()
        scores = [correlation(images.cpu()[labels == label], real) for label, real in self.real.items()]
        score = trainer.strategy.broadcast(sum(scores) / len(scores))
        module.log("correlation", score, logger=False)
        earlier = module.get_buffer("history")[: trainer.current_epoch, -1].tolist()
        recent = [*earlier, score][-_PLATEAU_ROUNDS:]
        if (
            self.stop_on_plateau
            and len(recent) == _PLATEAU_ROUNDS
            and max(recent) - min(recent) < _PLATEAU_RANGE
        ):
            trainer.should_stop = True


def generate(
    settings: Settings,
    train: Examples,
    classes: Sequence[str],
    counts: Mapping[int, int],
    signal: str,
    job: Job,
) -> dict[int, Tensor]:
    """`counts[label]` images of each class. The generators are also saved in the run's `generator/` folder.

    `signal` is the digest of the training recordings.
    """
    kind = cast(type[Generator], find(Augmenter, settings["name"]))
    learnt = train.labels.unique().tolist()
    if not job.config["augment"]["learn_healthy"]:
        learnt = [label for label in learnt if classes[label] != NORMAL]
    groups = [[label] for label in counts] if kind.per_class else [learnt]
    learning = {key: value for key, value in settings.items() if key not in kind.sampling_keys}
    samples = digest([settings[key] for key in kind.sampling_keys])
    images: dict[int, Tensor] = {}
    for index, group in enumerate(groups):
        members = _select(train, group, job)
        names = tuple(classes[label] for label in group)
        key = digest(
            members.inputs,
            members.labels,
            [signal, names, job.config["input"], learning, job.config["augment"]["stop_on_plateau"]],
            [job.seed, kind.version, job.arithmetic],
        )
        with job.cache.entry(key) as entry:
            trained = _obtain(settings, members, names, entry, job)
            wanted = {own: counts[label] for own, label in enumerate(group) if label in counts}
            drawn = draw(trained.generator, wanted, entry / "samples" / samples, job)
        images |= {group[own]: made for own, made in drawn.items()}
        leader_decides(partial(save_generator, trained, job.folder / "generator" / str(index)))
    return images


def _select(train: Examples, labels: list[int], job: Job) -> Examples:
    """The examples of these classes, numbered from zero."""
    wanted = torch.tensor(labels)
    keep = torch.isin(train.labels, wanted)
    members = train if keep.all() else gather(chunks(train, keep), job.scratch)
    return replace(members, labels=torch.searchsorted(wanted, members.labels))


def _obtain(
    settings: Settings, train: Examples, names: tuple[str, ...], entry: Path, job: Job
) -> TrainedGenerator:
    folder = entry / "generator"
    torch.manual_seed(job.seed)
    generator = cast(Generator, build(Augmenter, settings, tuple(train.inputs.shape[1:]), len(names)))
    if leader_decides(lambda: _is_whole(folder)):
        say("The generator is in the cache.")
        stored = load_generator(folder)
        generator.load_state_dict(stored.generator.state_dict())
        return TrainedGenerator(generator.eval(), settings, names, stored.history)
    with job.timed("generator"):
        generator.observe(train.inputs, train.labels)
        data = Batches(train, None, generator.steps, generator.batch_size, job.seed, balanced=True)
        curve = CorrelationCurve(train, job.config["augment"]["stop_on_plateau"])
        history = fit(
            generator, data, job.config, "generator", entry, job.folder / "logs", ["correlation"], [curve]
        )
        trained = TrainedGenerator(generator.eval(), settings, names, history)
        leader_decides(lambda: save_generator(trained, folder))
        forget_checkpoint(entry)
    return trained


def _is_whole(folder: Path) -> bool:
    """A damaged generator is removed, with its samples, to be trained again."""
    try:
        load_generator(folder)
    except InputError:
        for stale in (folder, folder.parent / "samples"):
            shutil.rmtree(stale, ignore_errors=True)
        return False
    return True
