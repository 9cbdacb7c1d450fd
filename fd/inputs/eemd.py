"""Envelope spectra of the first modes of an ensemble empirical mode decomposition."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from fd.errors import require_count, require_number
from fd.inputs.base import Input, standardise
from fd.signals.recording import Machine

_SIFTS = 10  # a fixed number, as Wu and Huang advise, so that every trial's modes cover the same bands


@dataclass(frozen=True)
class Eemd(Input):
    """`(modes, samples // 2)` amplitudes, from the first bin above 0 Hz.

    Sifting is serial and runs on the CPU, so this is by far the slowest input.
    """

    modes: int = 5
    pairs: int = 2  # of trials, which add the same noise with opposite signs so that it cancels
    noise: float = 0.2  # its deviation, as a share of the window's

    def __post_init__(self) -> None:
        require_count("input.modes", self.modes)
        require_count("input.pairs", self.pairs)
        require_number("input.noise", self.noise, least=0)

    def __call__(self, windows: Tensor, machine: Machine) -> Tensor:
        from scipy.signal import hilbert

        signals = standardise(windows.cpu().double()).numpy()
        envelopes = np.abs(hilbert(np.stack([self.decompose(signal) for signal in signals])))
        spectra = 2 * np.abs(np.fft.rfft(envelopes, norm="forward")[..., 1:])
        return torch.from_numpy(spectra).float().to(windows.device)

    def decompose(self, signal: np.ndarray) -> np.ndarray:
        """`(modes, samples)`, the quickest first; zeros for modes that the signal does not have."""
        from PyEMD import EMD

        # The same noise for every window, so that a window's features depend on nothing else.
        noises = (
            self.noise * signal.std() * np.random.default_rng(0).standard_normal((self.pairs, len(signal)))
        )
        modes = np.zeros((self.modes, len(signal)))
        sifter = EMD(FIXE=_SIFTS)
        for noise in (*noises, *-noises):
            sifter.emd(signal + noise, max_imf=self.modes)
            found, _ = sifter.get_imfs_and_residue()
            modes[: len(found)] += found
        return modes / (2 * self.pairs)
