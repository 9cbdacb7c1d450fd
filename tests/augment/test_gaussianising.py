import pytest
import torch

from fd.augment.gaussianising import Gaussianiser
from fd.inputs.sdp import Sdp
from fd.inputs.stft import Stft
from fd.signals.recording import Machine


def fitted(input):
    torch.manual_seed(0)
    labels = torch.arange(400) % 2
    images = input(torch.randn(400, 512) ** (1 + 2 * labels[:, None]), Machine(12000))
    gaussianiser = Gaussianiser(tuple(images.shape[1:]), 2)
    gaussianiser.fit(images, labels)
    return gaussianiser, images, labels


@pytest.mark.parametrize(("input", "side"), [(Sdp(size=32), 16), (Sdp(size=31), 31), (Stft(size=16), 16)])
def test_images_become_unit_noise_and_come_back(input, side):
    gaussianiser, images, labels = fitted(input)
    noise = gaussianiser(images, labels)
    assert noise.shape[2:] == (side, side)
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.12)
    assert (gaussianiser.inverse(noise, labels) - images).abs().mean() < 1e-4


def test_blank_pixels_are_drawn_blank_as_often_as_in_real_images():
    gaussianiser, images, labels = fitted(Sdp(size=32))
    drawn = gaussianiser.inverse(torch.randn(400, 1, 16, 16), labels)
    for label in (0, 1):
        real, made = ((own[labels == label] == 0).float().mean().item() for own in (images, drawn))
        assert real > 0.05 and made == pytest.approx(real, abs=0.02)


def test_unfitted_it_is_the_papers_scaling():
    images = torch.rand(3, 1, 8, 8).round(decimals=1)
    scaled = Gaussianiser((1, 8, 8), 1)(images, torch.zeros(3, dtype=torch.int64))
    torch.testing.assert_close(scaled, 2 * images - 1)


def test_components_are_taken_out_and_put_back():
    gaussianiser, _, _ = fitted(Sdp(size=32))
    amounts = torch.randn(3, 128) * (gaussianiser.components.flatten(1).norm(dim=1) > 0)
    images = gaussianiser.compose(amounts)
    assert images.shape == (3, 1, 16, 16)
    torch.testing.assert_close(gaussianiser.project(images), amounts, atol=1e-4, rtol=0)
