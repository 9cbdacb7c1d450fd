"""A generator's folder: `generator.json` and `weights.safetensors`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from torch import Tensor

from fd.augment.base import Augmenter
from fd.augment.generator import Generator
from fd.bundle import load_bundle, save_bundle
from fd.components import Settings, build


@dataclass(frozen=True, eq=False)
class TrainedGenerator:
    generator: Generator
    settings: Settings
    classes: tuple[str, ...]  # in the order of the generator's own labels
    history: dict[str, list[float]]  # step, loss and correlation, after each round of training


def save_generator(trained: TrainedGenerator, folder: Path) -> None:
    description = {
        "classes": trained.classes,
        "shape": trained.generator.shape,
        "settings": trained.settings,
        "history": trained.history,
    }
    save_bundle(folder, "generator", description, trained.generator.state_dict())


def load_generator(folder: Path) -> TrainedGenerator:
    return load_bundle(folder, "generator", _restore)


def _restore(description: dict[str, Any], tensors: dict[str, Tensor]) -> TrainedGenerator:
    classes = tuple(description["classes"])
    generator = cast(
        Generator, build(Augmenter, description["settings"], tuple(description["shape"]), len(classes))
    )
    generator.load_state_dict(tensors)
    return TrainedGenerator(generator.eval(), description["settings"], classes, description["history"])
