import numpy as np
import pytest
from scipy.signal import lfilter, welch

from fd.signals import excitation
from fd.signals.recording import Machine

MACHINE = Machine(12000.0)


def rung(period=150, length=12000, seed=0):
    """Blows every `period` samples, on a structure that rings at a quarter of the rate."""
    force = 0.1 * np.random.default_rng(seed).standard_normal(length)
    force[40::period] += 5
    return lfilter([1], [1, 0, 0.9], force).astype(np.float32)


def train_of(samples):
    powers = excitation.band_powers(
        excitation.coloured(samples, -excitation.colour([samples], MACHINE)), MACHINE
    )
    return excitation.impacts(powers / np.median(powers, axis=1, keepdims=True))


def strong(train):
    return np.flatnonzero(train[0] > train[0].max() / 2)


def test_whitening_flattens_the_spectrum_and_colouring_undoes_it():
    samples = rung()
    colour = excitation.colour([samples], MACHINE)
    white = excitation.coloured(samples, -colour)
    assert np.ptp(np.log10(welch(samples, nperseg=32)[1][1:-1])) > 1.5
    assert np.ptp(np.log10(welch(white, nperseg=32)[1][1:-1])) < 0.3
    assert white.std() == pytest.approx(1, abs=0.1)
    again = excitation.coloured(white, colour)
    np.testing.assert_allclose(again[512:], (samples - samples.mean())[512:], atol=0.02)


def test_a_blow_rings_after_it_and_not_before():
    blow = np.zeros(4000, np.float32)
    blow[2000] = 1
    answer = excitation.coloured(blow, excitation.colour([rung()], MACHINE))
    assert np.sum(answer[1900:2000] ** 2) < 1e-3 * np.sum(answer[2001:2100] ** 2)


def test_the_impacts_are_found_and_retimed():
    train = train_of(rung())
    np.testing.assert_allclose(strong(train), np.arange(40, 12000, 150), atol=3)
    np.testing.assert_allclose(np.diff(strong(excitation.retimed(train, 1.5, 8000))), 100, atol=3)
    np.testing.assert_allclose(np.diff(strong(excitation.retimed(train, 0.5, 8000))), 300, atol=6)


@pytest.mark.parametrize("period", [97, 150, 333])
def test_a_looped_train_keeps_its_beat(period):
    train = train_of(rung(period, length=2200))
    played = excitation.looped(train, excitation.loop_length(train), 500, 20000)
    np.testing.assert_allclose(np.diff(strong(played)), period, atol=4)
