import os
import subprocess
import sys

import pytest
import torch

from fd.models.base import Examples, Task
from fd.models.minirocket import Minirocket
from fd.models.resnet1d import Resnet1d
from fd.models.wdcnn import Wdcnn


def test_minirocket_is_aeons_transform_and_learns():
    from aeon.transformations.collection.convolution_based import MiniRocket

    labels = torch.arange(40) % 2
    inputs = torch.randn(40, 1, 128, generator=torch.Generator().manual_seed(0))
    inputs += labels[:, None, None] * torch.sin(torch.arange(128.0))
    model = Minirocket(Task((1, 128), 2), kernels=168)
    model.fit(Examples(inputs[:30], labels[:30], None), None, seed=3)
    theirs = MiniRocket(168, random_state=3).fit(inputs[:30].numpy()).transform(inputs.numpy())
    assert torch.equal(model.features(inputs), torch.from_numpy(theirs))
    assert torch.equal(model(inputs[30:]).argmax(dim=1), labels[30:])
    assert model(torch.zeros(1, 1, 128)).isfinite().all()


def test_minirocket_leaves_torch_its_threads():
    script = (
        "import torch; torch.set_num_threads(1); from fd.models.minirocket import Minirocket, Task;"
        "Minirocket(Task((1, 64), 2)); assert torch.get_num_threads() == 1"
    )
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"NUMBA_NUM_THREADS": "2"}, check=True)


@pytest.mark.parametrize("network", [Wdcnn, Resnet1d])
def test_a_crop_is_for_training_alone(network):
    model, lengths = network(Task((3, 1000), 2), crop=256), []
    model.body.register_forward_pre_hook(lambda _, given: lengths.append(given[0].shape[-1]))
    model.train()(torch.randn(4, 3, 1000))
    model.eval()(torch.randn(4, 3, 1000))
    assert lengths == [256, 1000]
