import numpy as np
import pytest
import torch
from skimage.feature import graycomatrix, graycoprops

from fd.models.base import Task
from fd.models.texture import LEVELS, OFFSETS, STATISTICS, texture
from fd.models.vectors import scaling, vector_size, vectors


def test_texture_matches_scikit_image():
    grey = (np.random.default_rng(0).integers(3, size=(20, 30)).cumsum(axis=1) % LEVELS).astype(np.uint8)
    ours = texture(torch.tensor((grey + 0.5) / LEVELS).float()[None, None]).view(len(OFFSETS), -1)
    for statistics, (down, across) in zip(ours, OFFSETS, strict=True):
        matrix = graycomatrix(
            grey, [np.hypot(down, across)], [np.arctan2(down, across)], LEVELS, symmetric=True, normed=True
        )
        np.testing.assert_allclose(
            statistics, [graycoprops(matrix, name).item() for name in STATISTICS], atol=1e-4
        )


@pytest.mark.parametrize("size", [2, 64])
def test_pictures_become_finite_texture_even_if_flat_or_out_of_range(size):
    task = Task((2, size, size), 2, picture=True)
    images = torch.randn(70, *task.shape, generator=torch.Generator().manual_seed(0))
    images[0] = 1
    features = vectors(images, task)
    assert features.shape == (70, vector_size(task))
    assert features.isfinite().all()
    torch.testing.assert_close(features[-1:], texture(images[-1:]))


def test_other_inputs_are_only_flattened():
    task = Task((2, 3), 2)
    assert vectors(torch.arange(6.0).view(1, 2, 3), task).tolist() == [list(range(vector_size(task)))]


def test_scaling_leaves_a_constant_column_alone():
    mean, deviation = scaling(torch.tensor([[0.0, 7.0, 0.0], [4.0, 7.0, 0.0]]))
    assert (mean.tolist(), deviation.tolist()) == ([2, 7, 0], [2, 1, 1])
