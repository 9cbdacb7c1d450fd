"""Starting from an earlier run, and adapting to unlabelled signal."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from pytorch_lightning import Trainer
from torch import nn

import fd
from fd.adapt.adabn import Adabn
from fd.adapt.coral import Coral
from fd.adapt.dann import Dann
from fd.data.simulated import Simulated
from fd.data.splits import set_aside
from fd.models.base import Task
from fd.models.bp import Bp
from fd.models.network import Wrapped
from fd.models.wdcnn import Wdcnn
from fd.signals.recording import Recording
from tests.conftest import TINY

OTHER = Simulated(bearings=2, seconds=1, healthy_seconds=2, seed=7)


def test_fine_tuning_keeps_the_design_and_each_class_its_own_weights(train):
    earlier, _ = train("input=spectrum", "input.bands=2", "model=bp", "model.widths=[24]", "augment=none")
    names = {"normal": "normal", "outer": "outer", "ball": "wobble"}
    recordings = [replace(own, label=names[own.label]) for own in OTHER.load() if own.label in names]
    folder, metrics = train(f"init_from='{earlier}'", "model.lr=0", recordings=recordings)
    before, after = fd.load_model(earlier), fd.load_model(folder)
    assert (after.classes, after.input_settings["bands"]) == (("normal", "outer", "wobble"), 2)
    old, new = before.classifier, after.classifier
    assert torch.equal(old.layers[0].weight, new.layers[0].weight) and torch.equal(old.mean, new.mean)
    assert torch.equal(old.layers[-1].weight[[0, 2]], new.layers[-1].weight[:2])
    assert not torch.equal(old.layers[-1].weight[3], new.layers[-1].weight[2])
    assert metrics["left_out"] == []


def test_the_waveform_stage_is_taken_over_unless_one_is_named(train, compose):
    settings = ("model=wdcnn", "waveform=vary_clean", "waveform.windows=16", "augment=none")
    earlier, _ = train(*settings)
    (earlier / "config.yaml").write_text(yaml.safe_dump(compose(*settings)))
    config = compose(f"init_from='{earlier}'", "waveform.speed=0.1")
    assert [config["waveform"][key] for key in ("windows", "noisy_share", "speed")] == [16, 0, 0.1]
    assert (config["data"]["window"], config["augment"]["name"]) == (512, "none")
    assert compose(f"init_from='{earlier}'", "waveform=jitter")["waveform"]["name"] == "jitter"


def test_what_the_earlier_run_trained_on_is_never_tested(train, cli, tmp_path):
    earlier, _ = train("model=wdcnn", "augment=none", "split=time")
    assert train(f"init_from='{earlier}'", "split=time")[1]["left_out"] == []
    with pytest.raises(fd.InputError, match="trained on all of the test part"):
        train(f"init_from='{earlier}'", "split=time", "split.fold=1")
    first, _ = train("model=wdcnn", "augment=none", "data.speeds=[1.0]")
    tiny = [own for own in TINY if "augment" not in own]
    script = [sys.executable, Path(fd.__file__).parents[1] / "train.py", *tiny, "cache_dir=cache"]
    subprocess.run(
        [*script, f"init_from='{first}'", "split.fold=1", "hydra.run.dir=tuned"], cwd=tmp_path, check=True
    )
    metrics = json.loads((tmp_path / "tuned" / "metrics.json").read_text())
    tested = {own["name"] for own in metrics["recordings"]}
    assert len(metrics["left_out"]) == 5 and len(tested) == 10 and not tested & {*metrics["left_out"]}
    assert all(row["bearings_seen"] for row in metrics["found"].values())
    cli("evaluate", "run=tuned", "report=false", "hydra.run.dir=again")
    assert json.loads((tmp_path / "again" / "metrics.json").read_text())["confusion"] == metrics["confusion"]


def test_an_earlier_run_that_cannot_serve_is_refused(train, two_sensors):
    forest, _ = train("model=random_forest", "model.trees=2", "augment=none")
    network, _ = train("model=wdcnn", "augment=none")
    for run, more, message in [
        (forest, [], "no weights to train further"),
        (network, ["model=cnn1d"], "has model=wdcnn"),
        (network, ["model.width=4"], "does not fit"),
        (network / "nowhere", [], "no model.json"),
    ]:
        with pytest.raises(fd.InputError, match=message):
            train(f"init_from='{run}'", *more)
    with pytest.raises(fd.InputError, match=r"shape \(1, 512\)"):
        train(
            f"init_from='{network}'",
            recordings=[replace(own, samples=own.samples[:, ::-1]) for own in two_sensors],
        )


def test_unlabelled_signal_is_apart_from_the_test():
    long = Recording(np.zeros(1000, np.float32), 100, name="long")
    short = [Recording(np.zeros(120, np.float32), 100, name=str(n)) for n in range(10)]
    kept, aside = set_aside([long, *short], 0.3, lambda _: 100)
    assert [(own.start, len(own)) for own in (aside[-1], kept[-1])] == [(0, 300), (400, 600)]
    assert (len(aside), len(kept)) == (4, 8)
    assert not {own.name for own in aside[:-1]} & {own.name for own in kept}


def test_adapting_reads_no_label_of_the_test_part():
    def fitted(relabel):
        recordings = [
            replace(own, label=relabel(own)) if own.condition == "1509rpm" else own for own in OTHER.load()
        ]
        split = {"kind": "condition", "test": "1509rpm", "validation": False}
        data = fd.VibrationDataModule(recordings, "raw", split, unlabelled=0.3, window=512, train_windows=16)
        assert {own.recording.label for own in data.plan.unlabelled} == {""}
        torch.manual_seed(0)
        module = fd.ClassifierModule("wdcnn", data.task, adapt="dann")
        Trainer(max_steps=3, logger=False, enable_checkpointing=False).fit(module, datamodule=data)
        return module.network.head[0].weight

    swapped = {"inner": "outer", "outer": "inner"}
    assert torch.equal(fitted(lambda own: own.label), fitted(lambda own: swapped.get(own.label, own.label)))


def attending():
    attention = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    return Wrapped(
        Task((4, 16), 3), nn.Sequential(nn.Linear(16, 8), attention, nn.Flatten(), nn.Linear(32, 3))
    )


@pytest.mark.parametrize(
    "network", [Wdcnn(Task((1, 256), 3)), Bp(Task((256,), 3)), attending()], ids=["wdcnn", "bp", "attention"]
)
def test_adabn_undoes_a_change_of_gain(network):
    source = torch.randn(300, *network.task.shape, generator=torch.Generator().manual_seed(0))
    Adabn(0).finish(network, source, source)
    expected = network(source)
    assert not torch.allclose(network(5 * source), expected, atol=1e-2)
    Adabn(0).finish(network, source, 5 * source)
    torch.testing.assert_close(network(5 * source), expected, atol=2e-3, rtol=0)


def test_coral_is_the_gap_between_covariances():
    source = torch.tensor([[1.0, 0], [-1, 0]])
    assert Coral(2, weight=1)(source, source + 3, 0) == 0
    assert Coral(2, weight=1)(source, 2 * source, 0) == pytest.approx((8 - 2) ** 2 / (4 * 2**2))


def test_dann_teaches_the_features_the_opposite_of_the_critic():
    torch.manual_seed(0)
    dann, source, target = Dann(4, weight=1), torch.randn(8, 4, requires_grad=True), torch.randn(8, 4)
    (loss := dann(source, target, 1.0)).backward()
    assert dann(source - source.grad, target, 1.0) > loss
    with torch.no_grad():
        for weight in dann.parameters():
            weight -= 0.01 * weight.grad
    assert dann(source, target, 1.0) < loss
