"""The spectrum of a window, and how each of its bands fluctuates. It needs neither speed nor geometry."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from fd.errors import require_count
from fd.inputs.base import Input, standardise
from fd.signals.recording import Machine

_FLOOR = 1e-3  # against white noise of the window's own variance; what is weaker is the recorder's
_SHORT_SEGMENT = 32  # samples: brief enough to follow single impacts
_MODULATIONS = 32  # points of each band's envelope spectrum


@dataclass(frozen=True)
class Spectrum(Input):
    """One vector: the log power spectrum, then each band's impulsiveness, then its envelope spectrum."""

    segment: int = 512  # samples in each averaged segment; at most a quarter of the window
    bands: int = 8  # for the envelope spectra; 0 leaves the power spectrum alone

    def __post_init__(self) -> None:
        require_count("input.segment", self.segment, least=8)
        require_count("input.bands", self.bands, least=0)

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        samples = windows.shape[1]
        spectra = torch.fft.rfft(standardise(windows))
        if (
            machine.bandwidth_hz
        ):  # a recording is filtered there, so noise above it must tell the model nothing
            spectra[:, int(samples * machine.bandwidth_hz / machine.fs_hz) + 1 :] = 0
        windows = standardise(torch.fft.irfft(spectra, samples))
        parts = [_power(windows, min(self.segment, samples // 4)).mean(dim=1).log()]
        if self.bands:
            power = _power(windows, _SHORT_SEGMENT)
            power = power / power.mean(dim=1, keepdim=True)
            parts += [power.square().mean(dim=1).log(), power.log().mean(dim=1), self._envelopes(spectra)]
        return torch.cat(parts, dim=1)

    def _envelopes(self, spectra: Tensor) -> Tensor:
        width = max(2, (spectra.shape[1] - 1) // self.bands)
        bands = spectra.unfold(1, width, width)[:, : self.bands]
        power = torch.view_as_real(torch.fft.ifft(bands, 2 * width)).square().sum(dim=-1)
        floor = _FLOOR * spectra.shape[1] / (2 * width)
        lines = torch.fft.rfft(power / (power.mean(dim=-1, keepdim=True) + floor), norm="forward").abs()
        return functional.adaptive_avg_pool1d(lines[..., 1 : width // 2 + 1], _MODULATIONS).sqrt().flatten(1)


def _power(windows: Tensor, segment: int) -> Tensor:
    """`(batch, segments, bins)`, where white noise of unit variance has a power of 1."""
    taper = torch.hann_window(segment, device=windows.device)
    spectra = torch.fft.rfft(windows.unfold(1, segment, max(1, segment // 4)) * (taper / taper.norm()))
    return spectra.real**2 + spectra.imag**2 + _FLOOR
