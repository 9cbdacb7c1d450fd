import math

import numpy as np
import pytest
import pywt
import scipy.signal
import scipy.stats
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional

from fd.components import build
from fd.errors import InputError
from fd.inputs.base import Input
from fd.inputs.gaf import Gaf
from fd.inputs.grayscale import Grayscale
from fd.inputs.picture import grey_levels
from fd.inputs.raw import Raw
from fd.inputs.sdp import Sdp
from fd.inputs.stft import Stft
from fd.inputs.wavelet import OMEGA, Wavelet, frequencies
from fd.signals.recording import Machine

MACHINE = Machine(12000)
PICTURES = ["sdp", "gaf", "stft", "wavelet", "grayscale"]


def noise(batch, samples, seed=0):
    windows = np.random.default_rng(seed).standard_normal((batch, samples))
    return torch.from_numpy(scipy.stats.zscore(windows, axis=1)).float()


@pytest.mark.parametrize("name", PICTURES)
@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(samples=st.integers(512, 6000), size=st.integers(8, 240), exponent=st.integers(-6, 6))
def test_any_window_gives_a_picture_that_ignores_unit_offset_and_batch(name, samples, size, exponent):
    draw = build(Input, {"name": name, "size": size})
    windows = noise(3, samples, seed=samples)
    images = draw(windows, MACHINE)
    assert images.shape == (3, 2 if name == "gaf" else 1, size, size)
    assert images.dtype == torch.float32
    assert 0 <= images.min() < images.max() <= 1
    assert (draw((windows[1:2] + 3) * 10.0**exponent, MACHINE) - images[1]).abs().mean() < 1e-3


@pytest.mark.parametrize("name", [*PICTURES, "raw"])
@pytest.mark.parametrize("level", [0.0, 0.1])
def test_a_flat_window_is_finite(name, level):
    assert build(Input, {"name": name})(torch.full((2, 512), level), MACHINE).isfinite().all()


@pytest.mark.parametrize("name", PICTURES)
def test_pictures_stay_on_the_windows_device(name):
    assert build(Input, {"name": name})(torch.empty(2, 512, device="meta"), MACHINE).is_meta


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [("stft", "size", 0), ("gaf", "size", 6.5), ("gaf", "resize", "x"), ("sdp", "L", -1), ("sdp", "g", 0)],
)
def test_bad_settings_are_refused(name, key, value):
    with pytest.raises(InputError, match=f"input.{key}="):
        build(Input, {"name": name, key: value})


def test_sdp_draws_twelve_dots_for_a_sample():
    # z = 0.8, 1, 0 and L = 2 leave one sample, at radius 0.8 and angle 0; the other order gives angle g.
    for window, angle in (([0.8, 1.0, 0.0], 0), ([0.8, 0.0, 1.0], 20)):
        density = Sdp(size=100, L=2, g=20).density(torch.tensor([window]))[0, 0].numpy() * 12 / 100**2
        assert density.sum() == pytest.approx(12, rel=0.01)
        for degrees in (arm + side * angle for arm in range(0, 360, 60) for side in (-1, 1)):
            row, column = (round(50 + 40 * f(math.radians(degrees))) for f in (math.sin, math.cos))
            dots = density[row - 3 : row + 3, column - 3 : column + 3].sum()
            assert dots == pytest.approx(1 if angle else 2, rel=0.02)


def test_sdp_refuses_a_lag_beyond_the_window():
    with pytest.raises(InputError, match="512 samples"):
        Sdp(L=512)(noise(1, 512), MACHINE)


def test_gaf_by_hand():
    # The angles are 180, 90 and 0 degrees.
    fields = 2 * Gaf(size=3, stretch=False)(torch.tensor([[0.0, 1.0, 2.0]]), MACHINE)[0] - 1
    np.testing.assert_allclose(fields[0], [[1, 0, -1], [0, -1, 0], [-1, 0, 1]], atol=1e-6)
    np.testing.assert_allclose(fields[1], [[0, 1, 0], [-1, 0, 1], [0, -1, 0]], atol=1e-6)


@pytest.mark.parametrize("resize", ["antialias", "bilinear"])
def test_gaf_equals_the_resized_full_matrix(resize):
    window = noise(1, 700)
    phi = torch.arccos(2 * (window[0] - window.min()) / (window.max() - window.min()) - 1)
    full = torch.stack([torch.cos(phi[:, None] + phi), torch.sin(phi[:, None] - phi)])
    resized = functional.interpolate(full[None], 227, mode="bilinear", antialias=resize == "antialias")
    np.testing.assert_allclose(2 * Gaf(227, resize, stretch=False)(window, MACHINE) - 1, resized, atol=1e-4)
    low, high = resized.amin((2, 3), keepdim=True), resized.amax((2, 3), keepdim=True)
    np.testing.assert_allclose(Gaf(227, resize)(window, MACHINE), (resized - low) / (high - low), atol=1e-4)


@pytest.mark.parametrize("resize", ["antialias", "bilinear"])
def test_a_gaf_strip_equals_the_full_field_resized_to_a_strip(resize):
    window = noise(2, 600)
    full = Gaf(600, resize, stretch=False)(window, MACHINE)
    resized = functional.interpolate(full, (4, 100), mode="bilinear", antialias=resize == "antialias")
    np.testing.assert_allclose(Gaf(100, resize, stretch=False, rows=4)(window, MACHINE), resized, atol=1e-4)


def test_stft_matches_scipy():
    window = noise(1, 128 + 63 * 32)
    density = scipy.signal.spectrogram(
        window[0].numpy(), window="hamming", nperseg=128, noverlap=96, detrend=False, return_onesided=False
    )[2]
    expected = grey_levels(torch.from_numpy(density[64:0:-1].copy()))
    np.testing.assert_allclose(Stft()(window, MACHINE)[0, 0], expected, atol=1e-3)


def test_stft_of_a_long_window_misses_no_impact():
    windows = torch.zeros(40, 48000)
    windows[range(40), range(20000, 20800, 20)] = 1
    peaks = Stft()(windows, MACHINE).amax(dim=(1, 2, 3))
    assert peaks.min() > peaks.max() - 3.1 / 60  # 3 dB: an impact may be shared by two columns


def test_wavelet_matches_pywavelets():
    window = noise(1, 2048)
    # PyWavelets differences the wavelet's integral, which weakens high frequencies by a sinc.
    centres = frequencies(64)
    coefficients, _ = pywt.cwt(
        window[0].numpy(),
        1 / centres,
        f"cmor{2 * (OMEGA / (2 * math.pi)) ** 2:.6f}-1",
        method="fft",
        precision=16,
    )
    power = (np.abs(coefficients) ** 2).reshape(64, 64, 32).mean(axis=2) / np.sinc(centres)[:, None] ** 2
    expected = grey_levels(torch.from_numpy(power * OMEGA / math.sqrt(math.pi)))
    assert (Wavelet()(window, MACHINE)[0, 0] - expected).abs().mean() < 0.25 / 60  # decibels


def test_grayscale_by_hand():
    image = Grayscale(size=4)(torch.tensor([[2.0, 4.0, 6.0, 10.0, 99.0]]), MACHINE)[0, 0]
    np.testing.assert_allclose(image, np.kron([[0, 0.25], [0.5, 1]], np.ones((2, 2))))


def test_raw_is_the_standardised_window():
    assert Raw()(torch.tensor([[1.0, 5.0]]), MACHINE).tolist() == [[[-1, 1]]]
