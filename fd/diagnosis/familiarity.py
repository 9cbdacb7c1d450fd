"""Tells whether a signal resembles those that a model was trained on, by the shape of its spectrum."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from fd.data.splits import by_label
from fd.signals.recording import Recording
from fd.signals.resample import USABLE_BAND

_FRAME = 512
_STRETCH = 32 * _FRAME  # samples behind one shape
_SHAPES_PER_CLASS = 128


def profile(recordings: Sequence[Recording]) -> dict[str, Tensor]:
    """What a model keeps of its training recordings, which are at its rate. Bounded in size and time."""
    shapes = []
    for members in by_label(recording for recording in recordings if len(recording) >= _FRAME).values():
        for recording in members[:: -(-len(members) // _SHAPES_PER_CLASS)]:
            shapes.append(_shape(recording))
    return {"shapes": torch.from_numpy(np.stack(shapes))} if shapes else {}


def _shape(recording: Recording) -> np.ndarray:
    starts = np.linspace(0, len(recording) - _FRAME, 64).astype(int)
    frames = recording.samples[starts[:, None] + np.arange(_FRAME)]
    power = (abs(np.fft.rfft(frames * np.hanning(_FRAME))) ** 2).mean(axis=0)
    return np.log10(power[: int(USABLE_BAND * _FRAME)] + 1e-30).astype(np.float32)
