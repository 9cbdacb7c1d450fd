import numpy as np
import pytest
from scipy.signal import lfilter, welch

from fd.augment.jitter import Jitter
from fd.augment.vary import Vary
from fd.augment.waveform import Material
from fd.signals.recording import Recording


def batches(stage, samples, length=2048):
    recording = Recording(samples.astype(np.float32), 12000, "inner", "one", rpm=1500)
    return list(stage(Material([recording], [recording.machine], lambda _: length), np.random.default_rng(0)))


def test_without_changes_jitter_only_shifts():
    samples = np.random.default_rng(0).standard_normal(5000)
    (batch,) = batches(Jitter(windows=5, speed=0, gain_db=0, noisy_share=0), samples)
    for window, start in zip(batch.samples, batch.starts, strict=True):
        assert np.corrcoef(window, samples[start : start + 2048])[0, 1] > 0.9999


@pytest.mark.parametrize("kind", [Jitter, Vary])
def test_lines_move_with_the_stated_speed(kind):
    made = batches(kind(windows=100, speed=0.1), np.sin(2 * np.pi * 1500 * np.arange(9000) / 12000))
    assert sum(len(batch.samples) for batch in made) == 100
    assert np.ptp([batch.machine.rpm for batch in made]) > 50
    for batch in made:
        peak_hz = abs(np.fft.rfft(batch.samples)).mean(axis=0).argmax() * 12000 / 2048
        assert peak_hz == pytest.approx(batch.machine.rpm, abs=8)


def test_vary_holds_a_resonance_that_jitter_moves():
    ringing = lfilter([1], [1, 0, 0.8], np.random.default_rng(0).standard_normal(40000))  # at 3000 Hz

    def spread_hz(stage):
        spectra = [
            welch(batch.samples, 12000, nperseg=128)[1].mean(axis=0) ** 3 for batch in batches(stage, ringing)
        ]
        return np.std([np.average(np.linspace(0, 6000, 65), weights=spectrum) for spectrum in spectra])

    settings = {"windows": 160, "speed": 0.05, "noisy_share": 0}
    assert spread_hz(Vary(**settings, colour_db=0)) < 0.3 * spread_hz(Jitter(**settings))


def test_a_recording_of_exactly_one_window_is_enough():
    made = batches(Vary(windows=40), np.random.default_rng(0).standard_normal(512), length=512)
    assert all(batch.samples.shape[1] == 512 and np.isfinite(batch.samples).all() for batch in made)
