import numpy as np
import torch
from scipy.signal import welch

from fd.inputs.spectrum import Spectrum
from fd.signals.recording import Machine

MACHINE = Machine(12000)
NOISE = torch.randn(3, 2048, generator=torch.Generator().manual_seed(0))


def test_the_power_spectrum_is_welchs():
    standard = (NOISE - NOISE.mean(1, keepdim=True)) / NOISE.std(1, correction=0, keepdim=True)
    density = welch(standard.numpy(), nperseg=512, noverlap=384, detrend=False)[1]
    ours = Spectrum(bands=0)(NOISE, MACHINE).exp() - 1e-3
    np.testing.assert_allclose(ours[:, 1:-1], density[:, 1:-1] / 2, rtol=1e-3)


def test_modulation_shows_in_its_own_band():
    time = torch.arange(2048) / 2048
    wave = (1 + torch.cos(2 * torch.pi * 21 * time)) * torch.sin(2 * torch.pi * 448 * time)
    envelopes = Spectrum()(wave[None], MACHINE)[0, -256:].reshape(8, 32)
    assert divmod(int(envelopes.argmax()), 32) == (3, 10)


def test_unit_offset_and_what_lies_above_the_bandwidth_do_not_matter():
    machine = Machine(12000, bandwidth_hz=4800)
    whistle = torch.sin(2 * torch.pi * 950 * torch.arange(2048.0).double() / 2048).float()
    changed = Spectrum()(9.81 * NOISE + 3 + whistle, machine)
    torch.testing.assert_close(changed[:, :291], Spectrum()(NOISE, machine)[:, :291], atol=1e-2, rtol=0)
    assert Spectrum()(torch.ones(1, 512), machine).isfinite().all()
