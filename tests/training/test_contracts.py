"""Every model and every augmenter, taken through the whole flow, with one channel and with several."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from fd.augment.saved import generator_folders, load_generator
from fd.augment.waveform import Material, Waveform
from fd.config import CONF
from fd.data.plan import make_plan
from fd.errors import InputError
from fd.evaluation.scoring import predict
from fd.inputs.base import Input
from fd.models.saved import load_model
from fd.signals.windows import cut
from fd.training.datamodule import VibrationDataModule, component

SMALL = {
    "dbn": ["model.pretrain_steps=5"],
    "sae": ["model.pretrain_steps=5"],
    "deep_forest": ["model.trees=5", "model.scan_trees=3", "model.max_levels=2"],
    "random_forest": ["model.trees=10"],
    "minirocket": ["model.kernels=168"],
    "order_net": ["data.seconds=2"],
    "ddpm_paper": ["augment.widths=[32,32,32]", "augment.sampler_steps=2", "input.size=8"],
}


def options(group, *skipped):
    return sorted({path.stem for path in (CONF / group).glob("*.yaml")} - {"base", *skipped})


@pytest.fixture(params=[1, 2], ids=["one channel", "two channels"])
def either(request, train, two_sensors):
    """`train` on one channel, and on two."""
    return partial(train, recordings=two_sensors) if request.param == 2 else train


@pytest.mark.parametrize("name", options("model", "df21"))
def test_every_model_fits_saves_loads_and_predicts(name, either, monkeypatch):
    plans = []
    monkeypatch.setattr(
        "fd.training.datamodule.make_plan", lambda *given: plans.append(make_plan(*given)) or plans[-1]
    )
    folder, metrics = either(f"model={name}", "augment=none", *SMALL.get(name, []))
    assert sorted(path.name for path in (folder / "model").iterdir()) == ["model.json", "weights.safetensors"]
    again = predict(load_model(folder / "model"), plans[0].test).probabilities
    np.testing.assert_allclose(again, np.load(folder / "predictions.npz")["probabilities"], atol=1e-6)
    np.testing.assert_allclose(again.sum(axis=1), 1)
    assert again.std(axis=0).max() > 0
    assert np.sum(metrics["confusion"]) == len(again)


@pytest.mark.parametrize("name", options("augment"))
def test_every_augmenter_fits_and_samples(name, either):
    folder, metrics = either(f"augment={name}", "model=bp", *SMALL.get(name, []))
    generated = metrics["counts"]["generated"]
    assert generated.pop("normal") == (12 if "quality" in metrics and name != "ddpm_paper" else 0)
    expected = 0 if name in ("none", "class_weights") else 12
    assert list(generated.values()) == pytest.approx([expected] * 4, abs=12 * (name == "adasyn"))
    assert len(generator_folders(folder)) == {"ddpm_paper": 4}.get(name, "quality" in metrics)
    for trained in map(load_generator, generator_folders(folder)):
        if trained.generator.draws_signal:
            continue
        with torch.no_grad():
            images = trained.generator.sample(
                torch.zeros(3, dtype=torch.int64), torch.Generator().manual_seed(0)
            )
        assert images.shape == (3, *trained.generator.shape)
        assert 0 <= images.min() < images.max() <= 1


@pytest.mark.parametrize("name", options("adapt", "none"))
@pytest.mark.parametrize("model", ["wdcnn", "bp"])
def test_every_adaptation_changes_the_model_and_is_marked(name, model, either):
    plain, _ = either(f"model={model}", "augment=none", "adapt.share=0.3")
    folder, metrics = either(f"model={model}", "augment=none", f"adapt={name}")
    before, after = (np.load(own / "predictions.npz") for own in (plain, folder))
    assert list(before["recordings"]) == list(after["recordings"])
    assert not np.array_equal(before["probabilities"], after["probabilities"])
    assert metrics["used_unlabelled_target"] and metrics["pipeline"]["adapt"] == name
    assert load_model(folder).temperature is None


@pytest.mark.parametrize("name", options("input"))
def test_every_input_stacks_what_it_makes_of_each_channel(name, two_sensors):
    input, recording = component(Input, "input", name), two_sensors[-1]
    windows = torch.from_numpy(next(cut(recording, input.window(recording.machine, 512))).samples[:2])
    each = [input(windows[:, n].contiguous(), recording.machine) for n in range(2)]
    torch.testing.assert_close(input.stacked(windows, recording.machine), torch.cat(each, dim=1))


@pytest.mark.parametrize("name", options("waveform", "none"))
def test_every_waveform_stage_gives_each_channel_its_own_signal(name, two_sensors):
    stage = component(Waveform, "waveform", name)
    stage = replace(stage, **({"scenes": 4} if name == "physics" else {"windows": 16}))
    material = Material(two_sensors[::5], [two_sensors[0].machine], lambda _: 512, channels=2)
    windows = np.concatenate([batch.samples for batch in stage(material, np.random.default_rng(0))])
    assert windows.shape[1:] == (2, 512)
    assert np.median([abs(np.corrcoef(own)[0, 1]) for own in windows]) < 0.5


@pytest.mark.parametrize("name", ["gaf", "stft", "wavelet", "grayscale", "order"])
def test_the_ddpm_draws_every_image(name, train):
    more = ["data.seconds=2"] if name == "order" else ["input.size=27"]
    assert np.isfinite(train(f"input={name}", "augment.sampler_steps=2", *more)[1]["quality"]["mmd"])


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["input=raw", "model=cnn1d", "augment=ddpm"], "draws images.*ddpm_wave"),
        (["input=wavelet_packet", "model=cnn"], "needs an image"),
        (["model=cnn1d", "input=sdp"], "needs a sequence"),
        (["augment=ddpm_wave", "+augment.lessons=vary"], "does not apply"),
        (["augment=ddpm_wave", "augment.variation=physics"], "give jitter"),
        (["augment=ddpm_wave", "augment.rpm=[0]"], "augment.rpm=0"),
        (["augment=ddpm_wave", "augment.stop_on_plateau=true"], "watches images"),
        (["+augment.rpm=900"], "does not apply"),
        (["augment.ratio=-1"], "augment.ratio"),
        (["augment.ratio=0", "augment.keep_real=false"], "no faults to train on"),
        (["+model.depth=3"], "Valid keys: lr, batch_size, dropout"),
        (["data.fault_seconds=0"], "no whole training window"),
        (["data.window=99999"], "room for 0 windows"),
        (["model.dropout=much"], "model.dropout=much: give a number"),
        (["+model._target_=fd.inputs.sdp.Sdp"], "give a subclass of fd.models.base.Classifier"),
        (["+model._target_=nowhere.Net"], "cannot be imported"),
        (["augment.sampler_steps=2000"], "only 1000"),
        (["augment.beta_schedule=steep"], "steep"),
        (["+augment.scheduler.name=Nothing"], "no scheduler named Nothing"),
        (["optimizer=sgd", "+optimizer.speed=1"], "Valid keys: lr, momentum"),
        (["optimizer=sgd", "optimizer.momentum=-1"], "momentum"),
        (["model=wdcnn", "input=sdp"], "needs a sequence"),
        (["model=svm", "adapt=coral"], "adapt cannot apply"),
        (["adapt=dann", "adapt.share=0"], "nothing to adapt to"),
        (["adapt=dann", "adapt.share=1"], "adapt.share"),
        (["adapt=dann", "split=random_windows"], "no test signal to set aside"),
        (["data.channel=[0,1]"], "one sensor"),
        (["model=svm", "optimizer=sgd"], "optimizer cannot apply"),
        (["model=svm", "waveform=jitter", "waveform.per_batch=true"], "takes no batches"),
        (["+callbacks.mine={_target_:torch.nn.ReLU}"], "is no callback"),
        (["callbacks=early_stopping", "split.validation=false"], "no validation part"),
    ],
)
def test_impossible_settings_are_refused_before_training(overrides, message, train, tmp_path):
    with pytest.raises(InputError, match=message):
        train(*overrides)
    assert not list(tmp_path.glob("cache/entries/*"))


def test_the_window_can_follow_from_the_fault_frequencies():
    assert VibrationDataModule(window="auto", fs=48000, speeds=[1.0], healthy_seconds=3).plan.window == 4800
