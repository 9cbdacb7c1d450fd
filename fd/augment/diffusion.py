"""What the diffusion models share: the noise schedule, the loss, averaged weights and the sampler."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import torch
from diffusers import DDPMScheduler, SchedulerMixin, UNet2DModel, schedulers
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from fd.augment.generator import Generator
from fd.components import Settings, construct, keywords
from fd.errors import InputError, require_count

TIMESTEPS = 1000
Denoiser = Callable[[Tensor, Tensor], Tensor]  # from noisy images and their timesteps to the prediction
_SOLVER = {"name": "DPMSolverMultistepScheduler", "timestep_spacing": "trailing"}
_PREDICTIONS = ("v_prediction", "epsilon", "sample")


def small_unet(inputs: int, outputs: int, widths: Sequence[int], **conditioning: Any) -> UNet2DModel:
    """One block a level and no attention, which a CPU trains in a minute or two."""
    return UNet2DModel(
        in_channels=inputs,
        out_channels=outputs,
        block_out_channels=list(widths),
        down_block_types=["DownBlock2D"] * len(widths),
        up_block_types=["UpBlock2D"] * len(widths),
        layers_per_block=1,
        add_attention=False,
        norm_num_groups=2,  # wide groups fill the CPU's vector registers
        **conditioning,
    )


class Diffusion(Generator):
    """A subclass calls `assemble` when it is built, and provides `loss`."""

    sampling_keys: ClassVar[tuple[str, ...]] = ("sampler_steps", "scheduler")

    def assemble(
        self,
        make_unet: Callable[[], torch.nn.Module],
        sampler_steps: int,
        beta_schedule: str,
        prediction_type: str,
        scheduler: Settings | None,
        clip_sample: bool = False,
    ) -> None:
        """`scheduler` names the diffusers scheduler that samples, with its settings.

        Without one, sampling is ancestral if every timestep is asked for, and else by DPM-Solver++.
        """
        require_count("augment.sampler_steps", sampler_steps)
        if sampler_steps > TIMESTEPS:
            raise InputError(f"augment.sampler_steps={sampler_steps}: there are only {TIMESTEPS} timesteps.")
        if prediction_type not in _PREDICTIONS:
            raise InputError(f"augment.prediction_type={prediction_type}: use {', '.join(_PREDICTIONS)}.")
        self.sampler_steps, self.scheduler = sampler_steps, scheduler
        self.process = {"beta_schedule": beta_schedule, "prediction_type": prediction_type}
        try:
            self.schedule = DDPMScheduler(TIMESTEPS, **self.process, clip_sample=clip_sample)
            if scheduler:
                self.make_sampler(sampler_steps)
            self.unet: Any = make_unet().to(memory_format=torch.channels_last)
        except (NotImplementedError, ValueError, TypeError) as error:
            raise InputError(f"Check augment's widths, beta_schedule and scheduler: {error}") from error
        self.ema = AveragedModel(self.unet).requires_grad_(False)

    def make_sampler(self, steps: int) -> Any:
        if not self.scheduler and steps == TIMESTEPS:
            sampler = DDPMScheduler.from_config(self.schedule.config)
        else:
            settings = self.scheduler or _SOLVER
            kind = getattr(schedulers, str(settings.get("name")), None)
            if not (isinstance(kind, type) and issubclass(kind, SchedulerMixin)):
                raise InputError(f"diffusers has no scheduler named {settings.get('name')}.")
            sampler = construct(
                kind,
                "augment.scheduler",
                {"num_train_timesteps": TIMESTEPS} | self.process | keywords(settings),
            )
        sampler.set_timesteps(steps)
        return sampler

    def loss(self, unet: Any, inputs: Tensor, labels: Tensor, rng: torch.Generator | None = None) -> Tensor:
        raise NotImplementedError

    def denoising_loss(self, denoise: Denoiser, clean: Tensor, rng: torch.Generator | None) -> Tensor:
        noise = torch.empty_like(clean).normal_(generator=rng)
        times = torch.randint(TIMESTEPS, (len(clean),), device=self.device, generator=rng)
        if self.schedule.config.prediction_type == "v_prediction":
            target = self.schedule.get_velocity(clean, noise, times)
        else:
            target = noise if self.schedule.config.prediction_type == "epsilon" else clean
        return functional.mse_loss(denoise(self.schedule.add_noise(clean, noise, times), times), target)

    @torch.no_grad()
    def reverse(self, denoise: Denoiser, noise: Tensor, rng: torch.Generator, steps: int) -> Tensor:
        """Runs the process backward from `noise`."""
        sampler = self.make_sampler(steps)
        options = {"generator": rng} if "generator" in inspect.signature(sampler.step).parameters else {}
        images = noise * sampler.init_noise_sigma
        for time in sampler.timesteps:
            prediction = denoise(sampler.scale_model_input(images, time), time.to(self.device))
            images = sampler.step(prediction, time, images, **options).prev_sample
        return images

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        loss = self.loss(self.unet, *batch)
        self.log("loss", loss, prog_bar=True)
        return loss

    def validation_step(self, batch: tuple[Tensor, Tensor], batch_idx: int) -> None:
        self._log_loss("validation_loss", batch, batch_idx)

    def test_step(self, batch: tuple[Tensor, Tensor], batch_idx: int) -> None:
        self._log_loss("test_loss", batch, batch_idx)

    def _log_loss(self, name: str, batch: tuple[Tensor, Tensor], index: int) -> None:
        """Of the averaged weights, which sample, and with the same noise every time."""
        loss = self.loss(self.ema.module, *batch, torch.Generator(self.device).manual_seed(index))
        self.log(name, loss, prog_bar=True, batch_size=len(batch[1]), sync_dist=True)

    def on_train_start(self) -> None:
        self.ema_decay = min(max(1 - 30 / self.total_steps, 0), 0.9999)

    def optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        super().optimizer_step(*args, **kwargs)
        self.ema.multi_avg_fn = get_ema_multi_avg_fn(self.ema_decay)
        self.ema.update_parameters(self.unet)
        self.ema.multi_avg_fn = None  # a closure cannot be sent to a spawned process

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.Adam(self.unet.parameters(), self.lr, fused=True)
        cycle = torch.optim.lr_scheduler.OneCycleLR(optimizer, self.lr, self.total_steps + 20, pct_start=0.1)
        return [optimizer], [{"scheduler": cycle, "interval": "step"}]
