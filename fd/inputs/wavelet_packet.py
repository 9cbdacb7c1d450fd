"""The shares of a window's energy in the bands of a wavelet packet."""

from dataclasses import dataclass

import numpy as np
import pywt
import torch
from torch import Tensor

from fd.errors import InputError, require_count
from fd.inputs.base import Input, standardise
from fd.signals.recording import Machine


@dataclass(frozen=True)
class WaveletPacket(Input):
    """`(2 ** level,)` shares that sum to 1, from low to high frequency.

    The window is taken as periodic, the one extension that adds no energy at its ends, and is shortened
    to a multiple of the number of bands.
    """

    level: int = 3
    wavelet: str = "dmey"

    def __post_init__(self) -> None:
        require_count("input.level", self.level)
        if self.wavelet not in pywt.wavelist(kind="discrete"):
            raise InputError(f"input.wavelet={self.wavelet} is no discrete wavelet. Try dmey, db4 or sym8.")

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        samples = windows.shape[1] >> self.level << self.level
        if not samples:
            raise InputError(
                f"input.level={self.level} gives more bands than {windows.shape[1]} samples. Lower it."
            )
        spectra = torch.fft.fft(standardise(windows[:, :samples])).unsqueeze(1)  # (batch, bands, bins)
        responses = torch.from_numpy(self._responses(samples)).to(windows.device)
        for depth in range(self.level):
            # Dropping every other sample adds the upper half of the spectrum to the lower.
            lower, upper = spectra.unsqueeze(2).chunk(2, dim=3)
            on_lower, on_upper = responses[:, :: 2**depth].contiguous().chunk(2, dim=1)
            spectra = (lower * on_lower).addcmul_(upper, on_upper).flatten(1, 2)
        energies = torch.view_as_real(spectra).square_().sum(dim=(2, 3))
        # A high-pass branch comes out mirrored, which leaves the bands in the order of the Gray code.
        return energy_shares(energies[:, [band ^ (band >> 1) for band in range(2**self.level)]])

    def _responses(self, samples: int) -> np.ndarray:
        """`(2, samples)`: the spectra of the low-pass and high-pass filters, aligned as in PyWavelets."""
        taps = np.array(pywt.Wavelet(self.wavelet).filter_bank[:2])
        wrapped = np.zeros((samples, 2))
        np.add.at(wrapped, (np.arange(taps.shape[1]) - taps.shape[1] // 2) % samples, taps.T)
        return np.fft.fft(wrapped.T / 2).astype(np.complex64)


def energy_shares(energies: Tensor) -> Tensor:
    return energies / energies.sum(dim=-1, keepdim=True).clamp_min(torch.finfo(energies.dtype).tiny)
