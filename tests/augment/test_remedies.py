import pytest
import torch

from fd.augment.adasyn import Adasyn
from fd.augment.class_weights import ClassWeights
from fd.augment.oversample import Oversample
from fd.augment.smote import Smote

LABELS = torch.tensor([0] * 9 + [1] * 3)
INPUTS = torch.tensor(
    [[float(index), 0.0] for index in range(9)] + [[100.0, 1.0], [101.0, 2.0], [102.0, 3.0]]
)


def fitted(kind):
    remedy = kind((2,), 2)
    remedy.fit(INPUTS, LABELS)
    return remedy


def test_class_weights_even_out_the_classes():
    torch.testing.assert_close(fitted(ClassWeights).class_weights(), torch.tensor([2 / 3, 2.0]))


def test_oversampling_repeats_every_input_alike():
    assert sorted(fitted(Oversample).sample({1: 6}, seed=0)[1][:, 1].tolist()) == [1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize("kind", [Smote, Adasyn])
def test_interpolation_stays_between_the_inputs_of_a_class(kind):
    made = fitted(kind).sample({1: 20}, seed=0)[1]
    assert made.shape == (20, 2)
    assert len(made[:, 0].unique()) > 10
    torch.testing.assert_close(made[:, 0] - 99, made[:, 1])
