import pytest
import torch

from fd.augment.ddpm import Ddpm


@pytest.mark.parametrize(("overview", "kept"), [(16, True), (0, False)])
def test_with_the_overview_a_poor_unet_cannot_spoil_the_largest_components(overview, kept):
    torch.manual_seed(0)
    images = 0.5 + 0.05 * (torch.randn(512, 1, 1, 1) + torch.randn(512, 1, 16, 16))
    labels = torch.zeros(512, dtype=torch.int64)
    ddpm = Ddpm((1, 16, 16), 1, widths=[8], overview=overview)
    ddpm.observe(images, labels)
    ddpm.ema.module.conv_out.bias.data += 0.1
    drawn = ddpm.sample(labels[:100], torch.Generator().manual_seed(0))
    real, made = (own.mean(dim=(1, 2, 3)) for own in (images, drawn))
    assert bool(abs(made.mean() - real.mean()) < 0.015 and 0.7 < made.std() / real.std() < 1.3) == kept
