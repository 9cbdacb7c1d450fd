import pytest
import torch
from torch import nn

from fd.models.base import Task
from fd.models.features import attribution, with_features
from fd.models.network import Wrapped


def test_attribution_falls_on_what_the_class_depends_on():
    layer = nn.Linear(3, 2, bias=False)
    layer.weight.data = torch.tensor([[2.0, 0, 1], [0, 0, 1]])
    network, inputs = Wrapped(Task((3,), 2), layer), torch.tensor([[5.0, 7, 9]])
    assert attribution(network, inputs, 0, torch.ones(3))[0].tolist() == pytest.approx([4, 0, 0])
    assert torch.equal(with_features(network, inputs)[1], inputs)


@pytest.mark.parametrize("model", ["cnn", "wdcnn", "bp", "svm"])
def test_a_networks_report_shows_what_it_looks_at(model, train):
    folder, _ = train(f"model={model}", "augment=none", "report=true")
    shown = ["What the model looks at" in (folder / "report.html").read_text()]
    shown += [(folder / name).is_file() for name in ("attribution.png", "features.png")]
    assert shown == [model != "svm"] * 3
