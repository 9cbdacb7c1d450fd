import numpy as np
import pytest
import pywt
import torch

from fd.errors import InputError
from fd.inputs.eemd import Eemd
from fd.inputs.wavelet_packet import WaveletPacket, energy_shares
from fd.signals.recording import Machine

MACHINE = Machine(12000)


@pytest.mark.parametrize(
    ("samples", "level", "wavelet"), [(2000, 3, "dmey"), (512, 6, "dmey"), (2003, 2, "db4"), (600, 1, "haar")]
)
def test_packet_energies_match_pywavelets(samples, level, wavelet):
    window = np.random.default_rng(0).standard_normal(samples)
    whole = window[: samples - samples % 2**level]
    nodes = pywt.WaveletPacket(whole - whole.mean(), wavelet, "periodization", level).get_level(level, "freq")
    energies = np.array([np.sum(node.data**2) for node in nodes])
    shares = WaveletPacket(level, wavelet)(torch.tensor(5 * window + 3).float()[None], MACHINE)
    np.testing.assert_allclose(shares[0], energies / energies.sum(), rtol=1e-4)


def test_bands_run_from_low_to_high():
    tones = torch.sin(torch.pi * (torch.arange(8)[:, None] + 0.5) / 8 * torch.arange(2000))
    assert WaveletPacket()(tones, MACHINE).argmax(dim=1).tolist() == list(range(8))


def test_the_papers_normalised_energies():
    energies = torch.tensor([3.49675, 4.11059, 0.50377, 0.03127, 0.00538, 0.00196, 0.00692, 0.00042])
    np.testing.assert_allclose(energy_shares(energies)[:3], [0.42868, 0.50393, 0.06176], atol=1e-5)


def test_bad_packet_settings_are_refused():
    with pytest.raises(InputError, match=r"input\.wavelet=morl"):
        WaveletPacket(wavelet="morl")
    with pytest.raises(InputError, match=r"input\.level=10"):
        WaveletPacket(level=10)(torch.zeros(1, 512), MACHINE)


def test_eemd_finds_the_modulation_of_the_quickest_mode():
    turns = 2 * torch.pi * torch.arange(1024) / 1024
    window = (1 + 0.5 * torch.cos(9 * turns)) * torch.sin(300 * turns) + torch.sin(20 * turns)
    spectra = Eemd()(torch.stack([window, 100 * window + 7]), MACHINE)
    assert spectra.shape == (2, 5, 512)
    assert spectra[0, 0].argmax() + 1 == 9
    assert spectra[0, 0].max().item() == pytest.approx(0.5 / window.std().item(), rel=0.2)
    torch.testing.assert_close(spectra[0], spectra[1], atol=1e-3, rtol=0)


@pytest.mark.parametrize("features", [WaveletPacket(), Eemd()])
def test_a_flat_window_gives_zeros(features):
    assert not features(torch.ones(1, 512), MACHINE).any()
