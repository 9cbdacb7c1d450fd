"""A generator's folder: `generator.json` and `weights.safetensors`."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import Tensor

from fd.augment.gaussianising import Gaussianiser, linear_quantiles
from fd.augment.generator import Generator
from fd.bundle import load_bundle, save_bundle
from fd.components import Settings, build, require_trust


@dataclass(frozen=True, eq=False)
class TrainedGenerator:
    generator: Generator
    settings: Settings
    classes: tuple[str, ...]  # in the order of the generator's own labels
    history: dict[str, list[float]]  # the learning curves: step, loss and correlation


def save_generator(trained: TrainedGenerator, folder: Path) -> None:
    description = {
        "classes": trained.classes,
        "shape": trained.generator.shape,
        "settings": trained.settings,
        "history": trained.history,
    }
    save_bundle(folder, "generator", description, trained.generator.state_dict())


def generator_folders(run: Path) -> list[Path]:
    return sorted(run.glob("generator/[0-9]*"))


def load_generator(folder: Path, trust: Collection[str] = ()) -> TrainedGenerator:
    def restore(description: dict[str, Any], tensors: dict[str, Tensor]) -> TrainedGenerator:
        settings, shape = description["settings"], tuple(description["shape"])
        require_trust(folder, settings, trust)
        if description["format_version"] == 1:
            settings, tensors = _from_version_1(settings, shape, tensors)
        classes = tuple(description["classes"])
        generator = build(Generator, settings, shape, len(classes))
        generator.load_state_dict(tensors)
        generator.observed = True
        return TrainedGenerator(generator.eval(), settings, classes, description["history"])

    return load_bundle(folder, "generator", restore)


def _from_version_1(
    settings: Settings, shape: tuple[int, ...], tensors: dict[str, Tensor]
) -> tuple[Settings, dict[str, Tensor]]:
    """There a DDPM's patch, widths and steps were bounds, and it had no overview.

    It took each pixel to be normal. A GAN's generator had another name.
    """
    settings = dict(settings)
    if settings["name"] in ("gan", "wgan_gp"):
        tensors = {key.replace("painter.", "generator.", 1): value for key, value in tensors.items()}
    if settings["name"] in ("ddpm", "ddpm_paper"):
        from fd.augment.ddpm import fitting_patch, fitting_widths
        from fd.augment.diffusion import TIMESTEPS

        tensors = dict(tensors)
        quantiles = linear_quantiles(tensors.pop("centre"), tensors.pop("spread"))
        standardiser = Gaussianiser(shape, len(quantiles)).state_dict() | {"quantiles": quantiles}
        tensors |= {f"gaussianiser.{key}": value for key, value in standardiser.items()}
        settings["overview"] = 0
        settings["patch"] = fitting_patch(shape, settings["patch"])
        settings["sampler_steps"] = min(settings["sampler_steps"], TIMESTEPS)
        if settings["name"] == "ddpm":
            settings["widths"] = fitting_widths(shape[0] * settings["patch"] ** 2, settings["widths"])
        else:
            settings |= {"beta_schedule": "linear", "prediction_type": "epsilon", "clip_sample": True}
    return settings, tensors
