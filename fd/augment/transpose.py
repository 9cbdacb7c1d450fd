"""`augment=ddpm_wave` without the generator: noise that swells and fades as the real signal did."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from fd.augment.takes import Clip, Takes
from fd.augment.vary import Vary
from fd.augment.waveform import Material
from fd.signals.excitation import band_signals
from fd.signals.recording import Recording
from fd.signals.windows import Batch

_CLIPS = 256  # of each class, two windows long


@dataclass(frozen=True)
class Transpose(Vary):
    """Plays each class at every condition of its own and of the healthy signal, and varies that."""

    def __call__(self, material: Material, rng: np.random.Generator) -> Iterator[Batch]:
        takes = Takes(material.recordings)
        length = 2 * max(map(material.window, takes.machines(None)), default=0)
        clips = (clip for label in takes.by_label for clip in islice(takes.clips(label, None, rng), _CLIPS))
        played = [_played(clip, length, rng) for clip in clips]
        return super().__call__(replace(material, recordings=played), rng)


def _played(clip: Clip, length: int, rng: np.random.Generator) -> Recording:
    powers = clip.take.excerpt(clip.take.powers, math.ceil(length * clip.factor), rng)
    stretched = powers[:, (np.arange(length) * clip.factor).astype(np.intp)]
    noise = band_signals(rng.standard_normal(length), clip.take.recording.machine).real
    return clip.recording(
        (noise / noise.std(axis=1, keepdims=True) * np.sqrt(stretched / 2)).sum(axis=0), rng
    )
