"""A small class-conditional diffusion model that trains on a CPU in about a minute."""

from collections.abc import Sequence
from typing import Any

import torch
from diffusers import DDPMScheduler, DPMSolverMultistepScheduler, UNet2DModel
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from fd.augment.generator import Generator
from fd.errors import require_count

TIMESTEPS = 1000
_PREVIEW_STEPS = 10


class Ddpm(Generator):
    sampling_keys = ("sampler_steps",)

    def __init__(
        self,
        shape: tuple[int, ...],
        classes: int,
        steps: int = 1500,
        batch_size: int = 32,
        lr: float = 3e-3,
        widths: Sequence[int] = (32, 64),
        patch: int = 4,
        sampler_steps: int = 15,
    ) -> None:
        # The U-Net sees each patch of pixels as one position, and so has far fewer positions to convolve.
        patch = max(1, min(patch, min(shape[1:], default=0) // 8))
        super().__init__(shape, classes, steps, batch_size, lr, multiple=patch * 2 ** (len(widths) - 1))
        require_count("augment.sampler_steps", sampler_steps)
        self.patch, self.sampler_steps = patch, min(sampler_steps, TIMESTEPS)
        self.schedule = self.make_schedule()
        self.unet = self.make_unet(shape[0] * patch**2, widths).to(memory_format=torch.channels_last)
        self.ema = AveragedModel(self.unet, multi_avg_fn=_Average(min(max(1 - 30 / steps, 0), 0.9999)))
        self.ema.requires_grad_(False)
        self.centre: Tensor
        self.spread: Tensor
        self.register_buffer("centre", torch.full((classes, *shape), 0.5))
        self.register_buffer("spread", torch.full((classes, *shape), 0.5))

    def make_schedule(self) -> DDPMScheduler:
        return DDPMScheduler(
            TIMESTEPS, beta_schedule="squaredcos_cap_v2", prediction_type="v_prediction", clip_sample=False
        )

    def make_unet(self, channels: int, widths: Sequence[int]) -> UNet2DModel:
        return UNet2DModel(
            in_channels=channels,
            out_channels=channels,
            # A level narrower than the patches could not pass their noise through.
            block_out_channels=[max(width, 2 * channels) for width in widths],
            down_block_types=["DownBlock2D"] * len(widths),
            up_block_types=["UpBlock2D"] * len(widths),
            layers_per_block=1,
            add_attention=False,
            norm_num_groups=2,  # wide groups fill the CPU's vector registers
            num_class_embeds=self.classes,
        )

    def observe(self, images: Tensor, labels: Tensor) -> None:
        """Each class is standardised pixel by pixel: the schedule assumes it, and blank areas stay blank."""
        for label in labels.unique():
            members = images[labels == label]
            self.centre[label] = members.mean(dim=0)
            variance = (members - self.centre[label]).square().mean(dim=0)
            self.spread[label] = (variance + 0.003 * variance.mean()).sqrt().clamp_min(1e-3)

    def predict(self, unet: Any, noisy: Tensor, times: Tensor, labels: Tensor) -> Tensor:
        noisy = noisy.contiguous(memory_format=torch.channels_last)
        return unet(noisy, times, None if self.per_class else labels).sample.float()

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        images, labels = batch
        clean = self.pad((images - self.centre[labels]) / self.spread[labels])
        clean = functional.pixel_unshuffle(clean, self.patch)
        noise = torch.randn_like(clean)
        times = torch.randint(TIMESTEPS, (len(clean),), device=self.device)
        target = noise
        if self.schedule.config.prediction_type == "v_prediction":
            target = self.schedule.get_velocity(clean, noise, times)
        noisy = self.schedule.add_noise(clean, noise, times)
        return functional.mse_loss(self.predict(self.unet, noisy, times, labels), target)

    def on_train_batch_end(self, *_: Any) -> None:
        self.ema.update_parameters(self.unet)

    def configure_optimizers(self) -> Any:
        optimiser = torch.optim.Adam(self.unet.parameters(), self.lr, fused=True)
        cycle = torch.optim.lr_scheduler.OneCycleLR(optimiser, self.lr, self.steps + 20, pct_start=0.1)
        return [optimiser], [{"scheduler": cycle, "interval": "step"}]

    def sample(self, labels: Tensor, rng: torch.Generator) -> Tensor:
        return self._denoise(labels, rng, self.sampler_steps)

    def preview(self, labels: Tensor, rng: torch.Generator) -> Tensor:
        return self._denoise(labels, rng, _PREVIEW_STEPS)

    def _denoise(self, labels: Tensor, rng: torch.Generator, steps: int) -> Tensor:
        """Ancestral sampling if every timestep is asked for, else DPM-Solver++."""
        sampler = self.make_schedule()
        if steps < TIMESTEPS:
            sampler = DPMSolverMultistepScheduler.from_config(sampler.config, timestep_spacing="trailing")
        sampler.set_timesteps(steps)
        images = functional.pixel_unshuffle(self.noise(rng, len(labels), *self.padded), self.patch)
        for time in sampler.timesteps:
            prediction = self.predict(self.ema.module, images, time.to(self.device), labels)
            images = sampler.step(prediction, time, images, generator=rng).prev_sample
        images = self.crop(functional.pixel_shuffle(images, self.patch))
        return (images * self.spread[labels] + self.centre[labels]).clamp(0, 1)


class _Average:
    """torch's moving average, in a form that can be sent to a spawned process."""

    def __init__(self, decay: float) -> None:
        self.decay = decay

    def __call__(self, *arguments: Any) -> None:
        get_ema_multi_avg_fn(self.decay)(*arguments)
