import numpy as np
import pytest
import torch
from skimage.metrics import structural_similarity

from fd.evaluation.quality import correlation, image_quality, ssim


def images(seed, count=40, bright=0):
    made = 0.5 * torch.rand(count, 1, 32, 32, generator=torch.Generator().manual_seed(seed))
    made[..., 16 * bright : 16 * bright + 16] += 0.3
    return made


def test_correlation_and_ssim_match_references():
    first, second = images(0, 3), images(1, 4)
    assert correlation(first, second) == pytest.approx(
        np.corrcoef(first.flatten(1), second.flatten(1))[:3, 3:].mean()
    )
    blurred = (first[:1] + second[:1]) / 2
    expected = structural_similarity(first[0, 0].numpy(), blurred[0, 0].numpy(), data_range=1)
    assert ssim(first[:1], blurred) == pytest.approx(expected, abs=0.03)


def test_copying_and_blur_are_exposed():
    training, held_out, fresh = ({"a": images(seed), "b": images(seed + 1, bright=1)} for seed in (0, 2, 4))
    mean = {name: own.mean(dim=0, keepdim=True).expand_as(own).clone() for name, own in training.items()}
    good, copied, blurred = (image_quality(made, training, held_out) for made in (fresh, training, mean))
    assert good["nearest_generated"] == pytest.approx(good["nearest_held_out"], rel=0.02)
    assert copied["ssim"] > good["ssim"] and copied["nearest_generated"] < 0.01
    assert blurred["correlation"] > good["correlation"]
    assert blurred["mmd"] > 0.1 > abs(good["mmd"]) and blurred["kl"] > 10 * good["kl"]
    swapped = image_quality({"a": fresh["b"], "b": fresh["a"]}, training, held_out)
    assert (good["train_on_generated"], swapped["train_on_generated"], good["train_on_real"]) == (1, 0, 1)


def test_the_control_is_told_from_real_images_that_have_structure():
    def smooth(seed):
        coarse = torch.rand(120, 1, 4, 4, generator=torch.Generator().manual_seed(seed))
        return {"a": torch.nn.functional.interpolate(coarse, 32, mode="bilinear")}

    scores = image_quality(smooth(0), smooth(1), smooth(2))
    assert scores["real_vs_generated"] == pytest.approx(0.5, abs=0.1)
    assert scores["control_real_vs_generated"] > 0.95
    assert scores["control_mmd"] > 5 * abs(scores["mmd"])
