"""The public classes in a Trainer of the user's own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from torch import nn

import fd
from fd.augment.jitter import Jitter
from fd.data.simulated import Simulated
from fd.data.splits import Split
from fd.inputs.stft import Stft

SMALL = {"bearings": 2, "seconds": 1, "healthy_seconds": 2, "window": 512, "train_windows": 20}


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


@pytest.fixture
def data():
    return fd.VibrationDataModule(input=Stft(size=16), batch_size=32, **SMALL)


def trainer(**settings):
    return Trainer(logger=False, enable_progress_bar=False, enable_model_summary=False, **settings)


class Epochs(Callback):
    """Each epoch's inputs, by their sums."""

    def __init__(self):
        self.seen = {}

    def on_train_batch_start(self, trainer, module, batch, index):
        self.seen.setdefault(trainer.current_epoch, []).extend(batch[0].flatten(1).sum(1).tolist())


def test_the_manuals_snippet_runs(real_data):
    page = (Path(__file__).parents[2] / "docs" / "lightning.md").read_text(encoding="utf-8")
    names = {}
    exec(
        re.search(r"```python\n(.*?)```", page, re.DOTALL)[1].replace("max_steps=500", "max_steps=20"), names
    )
    data, images = names["data"], names["images"]
    assert names["probabilities"].shape == (len(data.test), 4)
    torch.testing.assert_close(names["model"].eval()(data.test.inputs).softmax(1), names["probabilities"])
    assert images.shape == (3, 1, 64, 64) and 0 <= images.min() < images.max() <= 1


def test_an_epoch_serves_every_example_once_in_a_new_order(data):
    trainer(max_epochs=2, callbacks=[epochs := Epochs()]).fit(fd.ClassifierModule("cnn", data.task), data)
    expected = sorted(data.train.inputs.flatten(1).sum(1).tolist())
    assert len(expected) == 100 and sorted(epochs.seen[0]) == sorted(epochs.seen[1]) == expected
    assert epochs.seen[0] != epochs.seen[1]


@pytest.mark.parametrize(("per_batch", "repeated"), [(False, 180), (True, 100)])
def test_the_waveform_stage_can_give_every_batch_fresh_windows(per_batch, repeated):
    stage = Jitter(windows=16, per_batch=per_batch)
    data = fd.VibrationDataModule(input="spectrum", waveform=stage, **SMALL)
    trainer(max_epochs=3, callbacks=[epochs := Epochs()]).fit(fd.ClassifierModule("bp", data.task), data)
    assert [len(own) for own in epochs.seen.values()] == [180] * 3
    assert len(set(epochs.seen[0]) & set(epochs.seen[1]) & set(epochs.seen[2])) == repeated


@pytest.mark.parametrize("name", ["cnn", "bp", "dbn"])
def test_a_classifier_validates_tests_predicts_and_loads(name, data):
    model, own = fd.ClassifierModule(name, data.task, "adamw", lr=0.002), trainer(max_epochs=1)
    own.fit(model, data)
    assert own.optimizers[0].defaults["lr"] == 0.002 and isinstance(own.optimizers[0], torch.optim.AdamW)
    assert 0 <= own.callback_metrics["validation_balanced_accuracy"] <= 1
    (scores,), called = own.test(model, data), torch.cat(own.predict(model, data))
    assert scores["test_accuracy"] == pytest.approx((called.argmax(1) == data.test.labels).float().mean())
    torch.load(path := own.checkpoint_callback.best_model_path, weights_only=True)
    loaded = fd.ClassifierModule.load_from_checkpoint(path).eval()
    torch.testing.assert_close(loaded(data.test.inputs).softmax(1), called)
    assert loaded.network.lr == 0.002


def test_any_torch_module_is_a_model_and_plain_loaders_will_do(data):
    def mine():
        return nn.Sequential(nn.Flatten(), nn.LazyLinear(data.task.classes))

    model, own = fd.ClassifierModule(mine(), data.task, lr=0.01), trainer(max_epochs=20)
    before = nn.functional.cross_entropy(model(data.train.inputs), data.train.labels)
    own.fit(model, data.train_dataloader())
    assert nn.functional.cross_entropy(model(data.train.inputs), data.train.labels) < 0.95 * before
    with pytest.raises(fd.InputError, match="pass a new one as model="):
        fd.ClassifierModule.load_from_checkpoint(path := own.checkpoint_callback.best_model_path)
    loaded = fd.ClassifierModule.load_from_checkpoint(path, model=mine())
    torch.testing.assert_close(loaded(data.test.inputs), model(data.test.inputs))


def test_the_ddpm_has_every_step_and_loads(data):
    ddpm, own = fd.DiffusionModule(data.task, widths=[8, 8], sampler_steps=2), trainer(max_steps=8)
    own.fit(ddpm, data)
    brightest = data.train.inputs[data.train.labels == 1].amax(0)
    torch.testing.assert_close(ddpm.gaussianiser.quantiles[1, ..., -1], brightest)
    assert own.validate(ddpm, data) == own.validate(ddpm, data)
    assert own.test(ddpm, data)[0]["test_loss"] > 0
    assert torch.cat(own.predict(ddpm, data)).shape == data.test.inputs.shape
    loaded = fd.DiffusionModule.load_from_checkpoint(own.checkpoint_callback.best_model_path)
    torch.testing.assert_close(
        *(own.sample([0, 3], torch.Generator().manual_seed(0)) for own in (ddpm, loaded))
    )


def test_training_resumes_in_the_middle_of_an_epoch(data):
    def fit(path=None):
        saver = ModelCheckpoint("saved", "{step}", every_n_train_steps=1, save_top_k=-1)
        trainer(max_epochs=3, callbacks=[saver, epochs := Epochs()]).fit(
            fd.ClassifierModule("cnn", data.task), datamodule=data, ckpt_path=path
        )
        return epochs.seen

    whole = fit()
    assert fit("saved/step=5.ckpt") == {1: whole[1][32:], 2: whole[2]}


def test_a_finished_ddpm_can_be_trained_on_for_longer(data):
    first, second = trainer(max_epochs=1), trainer(max_epochs=10)
    first.fit(fd.DiffusionModule(data.task, widths=[4]), data)
    path = first.checkpoint_callback.best_model_path
    second.fit(fd.DiffusionModule(data.task, widths=[4]), datamodule=data, ckpt_path=path)
    assert (first.global_step, second.global_step) == (4, 40)


def test_components_may_be_objects_and_the_data_a_list():
    dataset = Simulated(bearings=2, seconds=1, healthy_seconds=2)
    for given in (dataset, dataset.load()):
        data = fd.VibrationDataModule(given, Stft(size=8), Split("time"), window=512)
        assert (data.task.shape, data.plan.parts.kind) == ((1, 8, 8), "time")
    with pytest.raises(fd.InputError, match=r"input=stfft is unknown\. Choose from eemd"):
        fd.VibrationDataModule(input="stfft")


def test_importing_fd_silences_nothing():
    check = """
import logging, warnings, pytorch_lightning, diffusers, sklearn.metrics, torchmetrics
def state():
    ours = [own for own in warnings.filters if "lightning" in str(own) or "dataloader" in str(own)]
    return logging.getLogger("pytorch_lightning").level, ours
before = state()
import fd, fd.cli.train
fd.VibrationDataModule, fd.ClassifierModule, fd.DiffusionModule
assert state() == before
"""
    subprocess.run([sys.executable, "-c", check], check=True, cwd=Path(__file__).parents[2])
