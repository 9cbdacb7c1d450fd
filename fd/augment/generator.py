"""The base of the augmenters that are trained."""

import math
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from fd.augment.base import Augmenter
from fd.errors import InputError, require_count, require_number
from fd.module import Module


class Generator(Augmenter, Module):
    """A class-conditional model of images in [0, 1]. `training_step` takes `(images, labels)`."""

    # Some steps leave some weights without a gradient, which DDP must be told.
    idle_parameters: ClassVar[bool] = False
    # One model per fault class, in place of one for all classes.
    per_class: ClassVar[bool] = False
    # It draws signal, which then goes through the input, and not the input's images. Such a generator
    # has `crops` and `cue`, as `ddpm_wave` does.
    draws_signal: ClassVar[bool] = False
    # Settings that change what is drawn but not what is learnt.
    sampling_keys: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self, shape: tuple[int, ...], classes: int, steps: int, batch_size: int, lr: float, multiple: int = 1
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        if len(shape) != 3:
            raise InputError(
                f"This generator draws images, but this input has shape {shape}. Use augment=ddpm_wave, "
                "oversample, smote, adasyn, class_weights or none, or an image input: sdp, gaf, stft, "
                "wavelet, grayscale, order."
            )
        require_count("augment.steps", steps, least=0)
        require_count("augment.batch_size", batch_size, least=2)
        require_number("augment.lr", lr, least=0)
        self.shape, self.classes, self.steps, self.batch_size, self.lr = shape, classes, steps, batch_size, lr
        self.multiple = multiple
        self.padded = (shape[0], *self.fitted(*shape[1:]))

    def fitted(self, *sizes: int) -> list[int]:
        """The next sizes that the network's strides divide."""
        return [math.ceil(size / self.multiple) * self.multiple for size in sizes]

    def sample(self, labels: Tensor, rng: torch.Generator) -> Tensor:
        """One `shape` image per label. `rng` is on the CPU, so that a seed means the same on any device."""
        raise NotImplementedError

    def preview(self, labels: Tensor, rng: torch.Generator) -> Tensor:
        """Like `sample`, but cheap enough to call during training."""
        return self.sample(labels, rng)

    def predict_step(self, batch: Any, batch_idx: int) -> Tensor:
        """An image for each of the batch's labels."""
        return self.sample(batch[1], torch.default_generator)

    def noise(self, rng: torch.Generator, *shape: int) -> Tensor:
        return torch.randn(shape, generator=rng).to(self.device)

    def pad(self, images: Tensor) -> Tensor:
        """Extends images to the size that the network's strides divide."""
        height, width = self.fitted(*images.shape[2:])
        extra = (0, width - images.shape[3], 0, height - images.shape[2])
        return functional.pad(images, extra, mode="replicate") if any(extra) else images

    def crop(self, images: Tensor) -> Tensor:
        return images[..., : self.shape[1], : self.shape[2]]
