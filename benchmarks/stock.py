"""The paper's DDPM as diffusers' tutorial trains and samples it: float32, plain Adam, `DDPMPipeline`."""

import torch
from diffusers import DDPMPipeline
from omegaconf import OmegaConf
from torch.nn import functional

from fd.augment.ddpm_paper import PaperDdpm
from fd.config import CONF

SHAPE = (1, 64, 64)
PAPER = OmegaConf.load(CONF / "augment" / "ddpm_paper.yaml")


def paper_generator(steps: int) -> PaperDdpm:
    settings = {key: value for key, value in PAPER.items() if key not in ("defaults", "name")}
    return PaperDdpm(SHAPE, 1, **settings | {"steps": steps})


class Stock:
    def __init__(self, device: str) -> None:
        generator = paper_generator(1)
        self.unet = generator.unet.to(device, memory_format=torch.contiguous_format)
        self.unet.register_to_config(sample_size=SHAPE[1])
        self.schedule, self.device = generator.schedule, device
        self.optimizer = torch.optim.Adam(self.unet.parameters(), PAPER.lr)

    def train(self, images: torch.Tensor, steps: int) -> float:
        """Takes `steps` steps on one batch, and returns the last loss."""
        self.unet.train()
        for _ in range(steps):
            clean = 2 * images.to(self.device) - 1
            noise, times = torch.randn_like(clean), torch.randint(1000, (len(clean),), device=self.device)
            loss = functional.mse_loss(
                self.unet(self.schedule.add_noise(clean, noise, times), times).sample, noise
            )
            loss.backward()
            self.optimizer.step()
            self.optimizer.zero_grad()
        return loss.item()

    def sample(self, count: int, steps: int) -> None:
        pipeline = DDPMPipeline(self.unet.eval(), self.schedule)
        pipeline.set_progress_bar_config(disable=True)
        pipeline(batch_size=count, num_inference_steps=steps, output_type="np")
