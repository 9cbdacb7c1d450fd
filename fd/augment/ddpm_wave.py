"""A diffusion model of the signal itself, which can play a fault at a speed where none was recorded.

It draws a recording's excitation (see `fd.signals.excitation`), folded into an image. It is told the class,
the speed, the recording, and when the impacts fall, which is how it keeps the beat of any speed.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fd.augment.diffusion import Diffusion, small_unet
from fd.augment.takes import Clip, Take
from fd.components import Settings
from fd.errors import require_count
from fd.signals.excitation import BANDS

FOLD = 4  # consecutive samples, which are the channels of one column
CROP = 256  # samples of a training example
_CROPS = 8000  # for each class
_COARSE = 32  # bands of the spectrum by which it knows a recording
_TRAITS = _COARSE + BANDS + 1  # those, the level between impacts, and the speed
_KNEE = 2.5  # deviations, beyond which samples are compressed: a blow may reach a hundred
_LOUDEST = 100.0
_USUAL_RPM = 1500.0


class Conditioned(nn.Module):
    """The U-Net, with the class and the recording's traits added to its embedding of the timestep."""

    def __init__(self, classes: int, width: int) -> None:
        super().__init__()
        self.unet = small_unet(FOLD + BANDS, FOLD, [width], class_embed_type="identity")
        # Group norms would tie each sample's level to the clip's length and to blows far away.
        for block in list(self.unet.modules()):
            for name, child in block.named_children():
                if isinstance(child, nn.GroupNorm):
                    setattr(block, name, nn.Identity())
        self.label = nn.Embedding(classes, 4 * width)
        self.traits = nn.Sequential(nn.Linear(_TRAITS, 4 * width), nn.SiLU(), nn.Linear(4 * width, 4 * width))

    def forward(self, labels: Tensor, cues: Tensor, noisy: Tensor, times: Tensor) -> Tensor:
        traits, impacts = cues[:, :_TRAITS], cues[:, _TRAITS:].view(len(cues), BANDS, 1, -1)
        columns = torch.cat([noisy, impacts], dim=1).contiguous(memory_format=torch.channels_last)
        return self.unet(columns, times, self.label(labels) + self.traits(traits)).sample.float()


class WaveDdpm(Diffusion):
    draws_signal = True

    def __init__(
        self,
        shape: tuple[int, ...],
        classes: int,
        steps: int = 2000,
        batch_size: int = 32,
        lr: float = 3e-3,
        width: int = 48,
        sampler_steps: int = 15,
        beta_schedule: str = "squaredcos_cap_v2",
        prediction_type: str = "v_prediction",
        scheduler: Settings | None = None,
    ) -> None:
        """The input's `shape` plays no part, so one generator serves them all."""
        super().__init__((FOLD, 1, CROP // FOLD), classes, steps, batch_size, lr)
        require_count("augment.width", width, least=2 * FOLD)
        unet = partial(Conditioned, classes, width)
        self.assemble(unet, sampler_steps, beta_schedule, prediction_type, scheduler)

    def loss(self, unet: Any, inputs: Tensor, labels: Tensor, rng: torch.Generator | None = None) -> Tensor:
        """`inputs` are rows of `crops`."""
        clean = (_KNEE * torch.asinh(inputs[:, :CROP] / _KNEE)).view(len(inputs), 1, -1, FOLD)
        return self.denoising_loss(partial(unet, labels, inputs[:, CROP:]), clean.permute(0, 3, 1, 2), rng)

    def sample(self, labels: Tensor, rng: torch.Generator, *cues: Tensor) -> Tensor:
        """`(batch, samples)` of excitation, as long as the clips that `cue` was given."""
        noise = self.noise(rng, len(labels), FOLD, 1, (cues[0].shape[1] - _TRAITS) // BANDS)
        drawn = self.reverse(partial(self.ema.module, labels, *cues), noise, rng, self.sampler_steps)
        return (_KNEE * torch.sinh(drawn / _KNEE)).clamp(-_LOUDEST, _LOUDEST).permute(0, 2, 3, 1).flatten(1)

    @staticmethod
    def crops(takes: Sequence[Take], rng: np.random.Generator) -> Iterator[Tensor]:
        """A class's training examples: each row is a stretch of excitation, followed by its cues."""
        for take in takes:
            rows = np.concatenate([take.excitation[None], take.impacts])
            cut = np.stack([take.excerpt(rows, CROP, rng) for _ in range(math.ceil(_CROPS / len(takes)))])
            cues = _cues([_traits(take, take.recording.rpm)] * len(cut), cut[:, 1:])
            yield torch.cat([torch.from_numpy(cut[:, 0]), cues], dim=1)

    @staticmethod
    def cue(clips: Sequence[Clip], length: int, rng: np.random.Generator) -> Tensor:
        """What the generator is told of each clip, to draw at least `length` samples of it."""
        impacts = np.stack([clip.impacts(math.ceil(length / FOLD) * FOLD, rng) for clip in clips])
        return _cues([_traits(clip.take, clip.rpm) for clip in clips], impacts)


def _traits(take: Take, rpm: float | None) -> np.ndarray:
    spectrum = take.colour[1:].reshape(_COARSE, -1).mean(axis=1)
    speed = math.log((rpm or _USUAL_RPM) / _USUAL_RPM)
    return np.concatenate([spectrum - spectrum.mean(), np.log(take.floors), [speed]]).astype(np.float32)


def _cues(traits: Sequence[np.ndarray], impacts: np.ndarray) -> Tensor:
    columns = functional.max_pool1d(torch.from_numpy(impacts), FOLD)
    return torch.cat([torch.from_numpy(np.stack(traits)), columns.flatten(1)], dim=1)
