"""`augment=ddpm_wave` without the generator: noise that swells and fades as the real signal did."""

import math
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from fd.augment.takes import CLIP_WINDOWS, MOST_CLIPS, Clip, channel_takes
from fd.augment.vary import Vary
from fd.augment.waveform import Material
from fd.signals.excitation import band_signals
from fd.signals.recording import Recording, stack
from fd.signals.windows import Batch


@dataclass(frozen=True)
class Transpose(Vary):
    """Plays each class at every condition of its own and of the healthy signal, and varies that."""

    def __call__(self, material: Material, rng: np.random.Generator) -> Iterator[Batch]:
        channels = channel_takes(material.recordings)
        length = CLIP_WINDOWS * max(map(material.window, channels[0].machines(None)), default=0)
        rngs, each = [rng, *(deepcopy(rng) for _ in channels[1:])], []
        for channel, (takes, own) in enumerate(zip(channels, rngs, strict=True)):
            clips = (
                clip for name in takes.by_label for clip in islice(takes.clips(name, None, own), MOST_CLIPS)
            )
            each.append([_played(clip, (len(channels), length), channel, own) for clip in clips])
        return super().__call__(replace(material, recordings=list(map(stack, zip(*each, strict=True)))), rng)


def _played(clip: Clip, shape: tuple[int, int], channel: int, rng: np.random.Generator) -> Recording:
    """`shape` is that of all the channels, each of which gets noise of its own."""
    length = shape[1]
    powers = clip.take.excerpt(clip.take.powers, math.ceil(length * clip.factor), rng)
    stretched = powers[:, (np.arange(length) * clip.factor).astype(np.intp)]
    noise = band_signals(rng.standard_normal(shape)[channel], clip.take.recording.machine).real
    return clip.recording(
        (noise / noise.std(axis=1, keepdims=True) * np.sqrt(stretched / 2)).sum(axis=0), rng
    )
