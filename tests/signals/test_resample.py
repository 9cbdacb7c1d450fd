import numpy as np
import pytest

from fd.signals import resample
from fd.signals.noise import add_noise
from fd.signals.recording import Recording
from fd.signals.resample import convert


def tone(hz, fs_hz, seconds=0.5):
    return Recording(
        np.sin(2 * np.pi * hz * np.arange(int(seconds * fs_hz)) / fs_hz).astype(np.float32), fs_hz
    )


@pytest.mark.parametrize(
    ("source", "target"), [(12000, 48000), (48000, 12000), (48828, 12000), (10240, 12000)]
)
def test_a_tone_survives_any_ratio(source, target):
    converted = convert(tone(3500, source), target, 4000)
    expected = tone(3500, target).samples
    assert abs(len(converted) - len(expected)) <= 4
    np.testing.assert_allclose(converted.samples[1000:5000], expected[1000:5000], atol=2e-3)


def test_downsampling_leaves_no_alias():
    assert abs(convert(tone(9000, 44100), 12000).samples[500:-500]).max() < 1e-4


def test_blocks_join_without_a_seam(monkeypatch):
    noise = Recording(np.random.default_rng(0).standard_normal(20000, np.float32), 20000)
    whole = convert(noise, 12000).samples
    monkeypatch.setattr(resample, "_BLOCK", 4096)
    np.testing.assert_allclose(convert(noise, 12000).samples, whole, atol=1e-5)


def test_noise_has_the_stated_ratio():
    windows = np.stack([tone(50, 8000, 4).samples * gain for gain in (1, 100)])
    noise = add_noise(windows, -4, np.random.default_rng(0)) - windows
    np.testing.assert_allclose(10 * np.log10(windows.var(axis=1) / noise.var(axis=1)), -4, atol=0.1)
