"""The SDP paper's fully connected variational autoencoder, conditioned on the class."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from fd.augment.generator import Generator


class Vae(Generator):
    def __init__(
        self,
        shape: tuple[int, ...],
        classes: int,
        steps: int = 2000,
        batch_size: int = 64,
        lr: float = 1e-3,
        widths: Sequence[int] = (1024, 512, 64),
        latent: int = 20,
    ) -> None:
        super().__init__(shape, classes, steps, batch_size, lr)
        self.latent = latent
        self.encoder = _perceptron([math.prod(shape) + classes, *widths, 2 * latent])
        self.decoder = _perceptron([latent + classes, *reversed(widths), math.prod(shape)])

    def _labelled(self, vectors: Tensor, labels: Tensor) -> Tensor:
        return torch.cat([vectors, functional.one_hot(labels, self.classes).to(vectors)], dim=1)

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        pixels, labels = batch[0].flatten(1), batch[1]
        mean, log_variance = self.encoder(self._labelled(pixels, labels)).float().chunk(2, dim=1)
        codes = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        logits = self.decoder(self._labelled(codes, labels)).float()
        reconstruction = functional.binary_cross_entropy_with_logits(logits, pixels, reduction="sum")
        divergence = (mean.square() + log_variance.exp() - log_variance - 1).sum() / 2
        loss = (reconstruction + divergence) / len(pixels)
        self.log("loss", loss, prog_bar=True)
        return loss

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.lr, fused=True)

    def sample(self, labels: Tensor, rng: torch.Generator) -> Tensor:
        codes = self.noise(rng, len(labels), self.latent)
        return self.decoder(self._labelled(codes, labels)).float().sigmoid().reshape(-1, *self.shape)


def _perceptron(widths: Sequence[int]) -> nn.Sequential:
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])
