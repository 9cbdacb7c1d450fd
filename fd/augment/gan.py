"""Paper A's convolutional GAN, conditioned on the class."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from fd.augment.generator import Generator

_LEVELS = 4  # each halves the image


class Gan(Generator):
    betas = (0.5, 0.999)

    def __init__(
        self,
        shape: tuple[int, ...],
        classes: int,
        steps: int = 2000,
        batch_size: int = 32,
        lr: float = 2e-4,
        width: int = 16,
        latent: int = 100,
        critic_steps: int = 1,
    ) -> None:
        super().__init__(shape, classes, steps, batch_size, lr, multiple=2**_LEVELS)
        self.automatic_optimization = False
        self.latent, self.critic_steps = latent, critic_steps
        widths = [shape[0], *(width * 2**level for level in range(_LEVELS))]
        core = (widths[-1], self.padded[1] // 2**_LEVELS, self.padded[2] // 2**_LEVELS)
        features = core[0] * core[1] * core[2]
        self.painter = nn.Sequential(nn.Linear(latent + classes, features), nn.Unflatten(1, core))
        for wide, narrow in pairwise(reversed(widths)):
            self.painter.extend([nn.BatchNorm2d(wide), nn.ReLU(), nn.ConvTranspose2d(wide, narrow, 4, 2, 1)])
        self.painter.append(nn.Tanh())
        self.critic = nn.Sequential()
        for narrow, wide in pairwise(widths):
            self.critic.extend([nn.Conv2d(narrow, wide, 4, 2, 1), nn.LeakyReLU(0.2)])
        self.critic.extend([nn.Flatten(), nn.Linear(features, classes)])  # one score per class
        self.to(memory_format=torch.channels_last)

    def paint(self, codes: Tensor, labels: Tensor) -> Tensor:
        """Padded images in [-1, 1]."""
        hint = functional.one_hot(labels, self.classes) * self.latent**0.5 / 2  # as loud as the noise
        return self.painter(torch.cat([codes, hint], dim=1)).float()

    def judge(self, images: Tensor, labels: Tensor) -> Tensor:
        return self.critic(images).float().gather(1, labels[:, None])

    def critic_loss(self, real: Tensor, fake: Tensor, labels: Tensor) -> Tensor:
        return (
            functional.softplus(-self.judge(real, labels)) + functional.softplus(self.judge(fake, labels))
        ).mean()

    def painter_loss(self, scores: Tensor) -> Tensor:
        return functional.softplus(-scores).mean()

    def training_step(self, batch: tuple[Tensor, Tensor], index: int) -> Tensor:
        """A step of the critic and, every `critic_steps` batches, one of the painter."""
        real, labels = self.pad(2 * batch[0] - 1), batch[1]
        optimisers: Any = self.optimizers()
        paints = index % self.critic_steps == 0
        with torch.set_grad_enabled(paints):
            fake = self.paint(torch.randn(len(real), self.latent, device=self.device), labels)
        loss = self.critic_loss(real, fake.detach(), labels)
        self.zero_grad()
        # One backward pass fills both networks' gradients, which is what DDP can synchronise.
        total = loss
        if paints:
            frozen = {name: weight.detach() for name, weight in self.critic.named_parameters()}
            scores = torch.func.functional_call(self.critic, frozen, fake).float().gather(1, labels[:, None])
            total = loss + self.painter_loss(scores)
        self.manual_backward(total)
        for optimiser in optimisers[: 1 + paints]:
            optimiser.step()
        return loss.detach()

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        networks = (self.critic, self.painter)
        return [
            torch.optim.Adam(network.parameters(), self.lr, self.betas, fused=True) for network in networks
        ]

    def sample(self, labels: Tensor, rng: torch.Generator) -> Tensor:
        return self.crop(self.paint(self.noise(rng, len(labels), self.latent), labels) + 1) / 2
