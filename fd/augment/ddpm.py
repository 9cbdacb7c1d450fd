"""A small class-conditional diffusion model that trains on a CPU in about a minute."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Protocol

import torch
from diffusers import UNet2DModel
from torch import Tensor
from torch.nn import functional

from fd.augment.diffusion import Diffusion, small_unet
from fd.augment.gaussianising import COMPONENTS, Gaussianiser
from fd.augment.overview import Overview
from fd.components import Settings
from fd.errors import require_count

_PREVIEW_STEPS = 10


def fitting_patch(shape: Sequence[int], most: int = 4) -> int:
    """The U-Net sees each patch of pixels as one position. This leaves it at least eight a side."""
    return max(1, min(most, min(shape[1:], default=0) // 8))


def fitting_widths(channels: int, least: Sequence[int] = (32, 64)) -> list[int]:
    """A level narrower than twice a patch's `channels` could not pass their noise through."""
    return [max(width, 2 * channels) for width in least]


class Ddpm(Diffusion):
    def __init__(
        self,
        shape: tuple[int, ...],
        classes: int,
        steps: int = 1500,
        batch_size: int = 32,
        lr: float = 3e-3,
        widths: Sequence[int] | None = None,
        patch: int | None = None,
        sampler_steps: int = 15,
        beta_schedule: str = "squaredcos_cap_v2",
        prediction_type: str = "v_prediction",
        clip_sample: bool = False,
        scheduler: Settings | None = None,
        overview: int = 256,
    ) -> None:
        patch = fitting_patch(shape) if patch is None else patch
        require_count("augment.patch", patch)
        require_count("augment.overview", overview, least=0)
        widths = widths or fitting_widths(shape[0] * patch**2)
        super().__init__(shape, classes, steps, batch_size, lr, multiple=patch * 2 ** (len(widths) - 1))
        self.patch, self.overview = patch, overview
        unet = partial(self.make_unet, shape[0] * patch**2, widths)
        self.assemble(unet, sampler_steps, beta_schedule, prediction_type, scheduler, clip_sample)
        self.gaussianiser = Gaussianiser(shape, classes)

    def make_unet(self, channels: int, widths: Sequence[int]) -> UNet2DModel:
        unet = small_unet(channels, channels, widths, num_class_embeds=self.classes)
        if self.overview:  # as the U-Net's child, it is optimised and averaged with it
            unet.add_module("overview", Overview(COMPONENTS, self.classes, self.overview))
        return unet

    def observe(self, images: Tensor, labels: Tensor) -> None:
        self.gaussianiser.fit(images, labels)

    def denoise(self, unet: Any, labels: Tensor, noisy: Tensor, times: Tensor) -> Tensor:
        patches = functional.pixel_unshuffle(noisy, self.patch).contiguous(memory_format=torch.channels_last)
        local = unet(patches, times, None if self.per_class else labels).sample.float()
        local = functional.pixel_shuffle(local, self.patch)
        if not hasattr(unet, "overview"):
            return local
        seen, guessed = map(self.gaussianiser.project, (noisy, local))
        change = unet.overview(seen, guessed, times, labels) - guessed
        return local + self.pad(self.gaussianiser.compose(change))

    def loss(self, unet: Any, inputs: Tensor, labels: Tensor, rng: torch.Generator | None = None) -> Tensor:
        clean = self.pad(self.gaussianiser(inputs, labels, rng))
        return self.denoising_loss(partial(self.denoise, unet, labels), clean, rng)

    def sample(self, labels: Tensor | Sequence[int], rng: torch.Generator | None = None) -> Tensor:
        labels = torch.as_tensor(labels, device=self.device)
        return self._sample(labels, rng or torch.default_generator, self.sampler_steps)

    def preview(self, labels: Tensor, rng: torch.Generator) -> Tensor:
        return self._sample(labels, rng, _PREVIEW_STEPS)

    def _sample(self, labels: Tensor, rng: torch.Generator, steps: int) -> Tensor:
        height, width = self.gaussianiser.size
        noise = self.noise(rng, len(labels), self.shape[0], *self.fitted(height, width))
        drawn = self.reverse(partial(self.denoise, self.ema.module, labels), noise, rng, steps)
        return self.gaussianiser.inverse(drawn[..., :height, :width], labels)


class _Task(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def classes(self) -> int: ...


class DiffusionModule(Ddpm):
    """The DDPM for a data module's `task`. `settings` are the keys of `augment=ddpm`."""

    def __init__(self, task: _Task | Mapping[str, Any], **settings: Any) -> None:
        fields = dict(task if isinstance(task, Mapping) else vars(task))
        super().__init__(tuple(fields["shape"]), fields["classes"], **settings)
        self.hparams.clear()
        self.save_hyperparameters({"task": fields, **settings})  # plain values load without pickle
