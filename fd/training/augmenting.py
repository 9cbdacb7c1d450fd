"""The augment stage: adds inputs to the training part."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from torch import Tensor

from fd.augment.base import Augmenter, Remedy
from fd.components import Settings, build, find
from fd.errors import InputError, require_number
from fd.models.base import Examples
from fd.signals.bearing import NORMAL
from fd.training.examples import chunks, gather, unsourced
from fd.training.generating import generate
from fd.training.job import Job

_FLOW_KEYS = ("ratio", "keep_real", "learn_healthy", "stop_on_plateau", "lessons")


@dataclass(frozen=True, eq=False)
class Augmented:
    train: Examples
    generated: dict[str, Tensor]  # by class
    class_weights: Tensor | None


def check_augmenter(config: Settings, shape: tuple[int, ...], classes: int) -> None:
    """Refuses bad settings and inputs that the augmenter cannot take, before anything is trained."""
    if config["ratio"] != "balance":
        require_number("augment.ratio (or balance)", config["ratio"], least=0)
    if not config["keep_real"] and (config["ratio"] == 0 or config["name"] in ("none", "class_weights")):
        raise InputError(
            "augment.keep_real=false leaves no faults to train on. Use a generator and a ratio above 0."
        )
    if config["ratio"] != 0:
        build(Augmenter, _own_settings(config), shape, classes)


def augment(
    train: Examples, taught: Examples, real: Counter[str], classes: Sequence[str], signal: str, job: Job
) -> Augmented:
    """A generator learns from `taught`.

    `real` counts each class's real windows, and `signal` is the digest of the training recordings.
    """
    config = job.config["augment"]
    if config["ratio"] == 0 and config["name"] != "class_weights":
        return Augmented(train, {}, None)
    counts = _wanted(config["ratio"], train.labels.bincount(minlength=len(classes)).tolist(), real, classes)
    weights = None
    if issubclass(find(Augmenter, config["name"]), Remedy):
        shape = tuple(train.inputs.shape[1:])
        remedy = build(Remedy, _own_settings(config), shape, len(classes))
        remedy.fit(train.inputs, train.labels)
        made, weights = remedy.sample(counts, job.seed), remedy.class_weights()
    else:
        made = generate(_own_settings(config), taught, classes, counts, signal, job) if counts else {}
    if made:
        replaced = torch.tensor([] if config["keep_real"] else list(made), dtype=torch.int64)
        added = (unsourced(inputs, label) for label, inputs in made.items())
        train = gather(chain(chunks(train, ~torch.isin(train.labels, replaced)), added), job.scratch)
    return Augmented(train, {classes[label]: inputs for label, inputs in made.items()}, weights)


def _wanted(
    ratio: float | str, held: list[int], real: Counter[str], classes: Sequence[str]
) -> dict[int, int]:
    """How many inputs to add to each fault class. Without real windows, its simulated ones count."""
    counts = {
        label: max(held) - held[label]
        if isinstance(ratio, str)
        else round(ratio * (real[name] or held[label]))
        for label, name in enumerate(classes)
        if name != NORMAL and held[label]
    }
    return {label: count for label, count in counts.items() if count}


def _own_settings(config: Settings) -> Settings:
    """The keys that belong to the augmenter itself. `steps` means nothing to one that is not trained."""
    trained = "lr" in config
    return {
        key: value for key, value in config.items() if key not in _FLOW_KEYS and (trained or key != "steps")
    }
