import json

import pytest
import torch

import fd
from fd.components import build
from fd.models.base import Classifier, Task
from fd.models.trained import TrainedModel

onnxruntime = pytest.importorskip("onnxruntime")
NETWORKS = {
    "bp": Task((1, 32, 32), 3, picture=True),
    "cbam_cnn": Task((1, 64, 64), 3, picture=True),
    "cnn": Task((1, 64, 64), 3, picture=True),
    "cnn1d": Task((1, 2048), 3),
    "dbn": Task((64,), 3),
    "order_net": Task((1, 32, 32), 3),
    "parallel_dcnn": Task((2, 64, 64), 3, picture=True),
    "sae": Task((64,), 3),
}


def untrained(name, task):
    torch.manual_seed(0)
    classifier = build(Classifier, {"name": name}, task)
    return TrainedModel(
        classifier, ("normal", "内圈", "outer"), {"name": "raw"}, {"name": name}, 12e3, 4800, 2048, None, 0.2
    )


@pytest.mark.parametrize("name", NETWORKS)
def test_onnxruntime_gives_the_models_probabilities(name, tmp_path):
    model = untrained(name, NETWORKS[name])
    fd.export_onnx(model, tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    inputs = torch.rand(5, *NETWORKS[name].shape)
    [probabilities] = session.run(["probabilities"], {"inputs": inputs.numpy()})
    assert probabilities == pytest.approx(model.predict_inputs(inputs), abs=1e-4)
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == list(model.classes)
    assert [path.name for path in tmp_path.iterdir()] == ["model.onnx"]


def test_a_forest_is_refused(tmp_path):
    with pytest.raises(fd.InputError, match="not a network"):
        fd.export_onnx(untrained("random_forest", Task((8,), 3)), tmp_path / "model.onnx")
