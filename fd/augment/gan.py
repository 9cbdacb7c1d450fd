"""The SDP paper's convolutional GAN, conditioned on the class."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from fd.augment.generator import Generator
from fd.errors import require_count

_LEVELS = 4  # each halves the image


class Gan(Generator):
    betas = (0.5, 0.999)
    idle_parameters = True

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
        require_count("augment.critic_steps", critic_steps)
        self.latent, self.critic_steps = latent, critic_steps
        widths = [shape[0], *(width * 2**level for level in range(_LEVELS))]
        core = (widths[-1], self.padded[1] // 2**_LEVELS, self.padded[2] // 2**_LEVELS)
        features = core[0] * core[1] * core[2]
        self.generator = nn.Sequential(nn.Linear(latent + classes, features), nn.Unflatten(1, core))
        for wide, narrow in pairwise(reversed(widths)):
            self.generator.extend(
                [nn.BatchNorm2d(wide), nn.ReLU(), nn.ConvTranspose2d(wide, narrow, 4, 2, 1)]
            )
        self.generator.append(nn.Tanh())
        self.critic = nn.Sequential()
        for narrow, wide in pairwise(widths):
            self.critic.extend([nn.Conv2d(narrow, wide, 4, 2, 1), nn.LeakyReLU(0.2)])
        self.critic.extend([nn.Flatten(), nn.Linear(features, classes)])  # one score per class
        self.to(memory_format=torch.channels_last)

    def generate(self, codes: Tensor, labels: Tensor) -> Tensor:
        """Padded images in [-1, 1]."""
        hint = functional.one_hot(labels, self.classes) * self.latent**0.5 / 2  # as loud as the noise
        return self.generator(torch.cat([codes, hint], dim=1)).float()

    def judge(self, images: Tensor, labels: Tensor) -> Tensor:
        return self.critic(images).float().gather(1, labels[:, None])

    def critic_loss(self, real: Tensor, fake: Tensor, labels: Tensor) -> Tensor:
        return (
            functional.softplus(-self.judge(real, labels)) + functional.softplus(self.judge(fake, labels))
        ).mean()

    def generator_loss(self, scores: Tensor) -> Tensor:
        return functional.softplus(-scores).mean()

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        """A step of the critic and, every `critic_steps` steps, one of the generator.

        Each network's loss reaches its own weights alone, so one optimizer takes both steps at once.
        """
        real, labels = self.pad(2 * batch[0] - 1), batch[1]
        generators_turn = self.global_step % self.critic_steps == 0
        with torch.set_grad_enabled(generators_turn):
            fake = self.generate(torch.randn(len(real), self.latent, device=self.device), labels)
        loss = self.critic_loss(real, fake.detach(), labels)
        self.log("loss", loss, prog_bar=True)
        if not generators_turn:
            return loss
        frozen = {name: weight.detach() for name, weight in self.critic.named_parameters()}
        scores = torch.func.functional_call(self.critic, frozen, fake).float().gather(1, labels[:, None])
        fooling = self.generator_loss(scores)
        return loss + fooling - fooling.detach()  # both gradients, and the critic's value for the curve

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.lr, self.betas, fused=True)

    def sample(self, labels: Tensor, rng: torch.Generator) -> Tensor:
        return self.crop(self.generate(self.noise(rng, len(labels), self.latent), labels) + 1) / 2
