"""The spectrogram."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from fd.inputs.base import standardise
from fd.inputs.picture import Picture, grey_levels
from fd.signals.recording import Machine


@dataclass(frozen=True)
class Stft(Picture):
    """Power in decibels under a Hamming window of `2 size` samples, with time rightward and frequency upward.

    The rows run from half the sampling rate down to the first bin above 0 Hz.
    """

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        samples = windows.shape[1]
        segment = min(2 * self.size, max(1, samples // 2))
        # Segments overlap by three quarters or more, so that no impact falls between two of them;
        # a column is the mean of as many as that takes.
        pooled = max(1, math.ceil(4 * (samples - segment) / (segment * self.size)))
        starts = (
            torch.linspace(0, samples - segment, pooled * self.size, device=windows.device).round().long()
        )
        taper = torch.hamming_window(segment, device=windows.device)
        frames = standardise(windows).unfold(1, segment, 1)[:, starts] * (taper / taper.norm())
        spectra = torch.fft.rfft(frames, 2 * self.size)[..., 1:]
        power = (spectra.real**2 + spectra.imag**2).unflatten(1, (self.size, pooled)).mean(dim=2)
        return grey_levels(power).transpose(1, 2).flip(1).unsqueeze(1).contiguous()
