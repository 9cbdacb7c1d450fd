"""The trainer's keys, and the groups around it, in the flow."""

import csv
import shutil
from typing import ClassVar

import pytest
import torch
from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger

from fd.augment.saved import load_generator
from fd.errors import InputError
from fd.training.callbacks import Resume
from fd.training.job import Job

# 120 training windows in batches of 40 make three steps an epoch.
NETWORK = ("model=bp", "input=spectrum", "model.batch_size=40", "model.dropout=0.1", "trainer.max_steps=12")


class Spy(Callback):
    trainer: ClassVar = None
    norms: ClassVar = []
    validated: ClassVar = []

    def on_fit_start(self, trainer, module):
        Spy.trainer, Spy.norms, Spy.validated = trainer, [], []

    def on_train_batch_end(self, trainer, module, *_):
        Spy.norms.append(float(torch.nn.utils.get_total_norm([own.grad for own in module.parameters()])))

    def on_validation_batch_end(self, trainer, *_):
        Spy.validated.append(trainer.global_step)


class Ledger(Logger):
    name, version, settings, scores = "ledger", 0, {}, {}

    def log_hyperparams(self, params):
        Ledger.settings |= params

    def log_metrics(self, metrics, step=None):
        Ledger.scores |= metrics


@pytest.fixture
def spied(train, monkeypatch):
    monkeypatch.setattr("fd.errors.Spy", Spy, raising=False)
    return lambda *overrides: train(*NETWORK, "+callbacks.spy={_target_:fd.errors.Spy}", *overrides)


def weights(folder, part="model"):
    return (folder / part / "weights.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("overrides", "steps", "validated"),
    [
        ([], 12, [2, 4, 6, 8, 10, 12]),
        (["trainer.max_steps=25"], 25, [3, 6, 9, 12, 15, 18, 21, 24, 25]),
        (["+trainer.val_check_interval=5"], 12, [5, 10, 12]),
        (["+trainer.val_check_interval=1.0"], 12, [3, 6, 9, 12]),
        (["+trainer.check_val_every_n_epoch=2"], 12, [6, 12]),
        (["+trainer.max_epochs=2"], 6, [3, 6]),
        (["+trainer.max_epochs=5", "trainer.max_steps=-1"], 15, [3, 6, 9, 12, 15]),
        (["+trainer.max_epochs=2", "+trainer.limit_train_batches=2"], 4, [2, 4]),
        (["+trainer.max_epochs=2", "+trainer.accumulate_grad_batches=3"], 2, [1, 2]),
        (["+trainer.max_epochs=2", "+trainer.overfit_batches=1"], 2, [1, 2]),
        (["+trainer.limit_val_batches=0"], 12, []),
        (["+trainer.fast_dev_run=true"], 1, [1]),
        (
            ["+trainer.enable_checkpointing=false", "+trainer.enable_progress_bar=false"],
            12,
            [2, 4, 6, 8, 10, 12],
        ),
    ],
)
def test_the_trainers_keys_do_what_they_say(overrides, steps, validated, spied):
    curves = spied(*overrides)[1]["curves"]["classifier"]
    assert Spy.trainer.global_step == curves["step"][-1] == steps
    assert sorted(set(Spy.validated)) == validated


def test_validation_batches_can_be_limited(spied):
    spied("+trainer.limit_val_batches=2", "+trainer.val_check_interval=6")
    assert Spy.validated == [6, 6, 12, 12]


@pytest.mark.parametrize("precision", ["bf16-mixed", "32-true"])
def test_gradients_are_clipped_and_generators_take_it_too(precision, spied, train):
    clipped = ("+trainer.gradient_clip_val=0.01", f"trainer.precision={precision}")
    spied(*clipped)
    assert max(Spy.norms) == pytest.approx(0.01, rel=0.01)
    for name in ("ddpm", "gan"):
        assert train("model=bp", f"augment={name}", *clipped)[1]["curves"]["generator"]["step"][-1] == 6


def test_a_quick_trial_leaves_no_generator_for_a_real_run(train):
    assert train("model=bp", "+trainer.fast_dev_run=true")[1]["curves"]["generator"]["step"] == [1]
    assert train("model=bp")[1]["curves"]["generator"]["step"][-1] == 6


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("+trainer.speed=1", "Valid keys: accelerator"),
        ("+trainer.limit_test_batches=1", "data.test_windows"),
        ("+trainer.logger=false", "logger group"),
        ("+trainer.limit_train_batches=0", "nothing would be learnt"),
        ("+trainer.val_check_interval=soon", "trainer"),
        ("+trainer.gradient_clip_algorithm=both", "gradient_clip_algorithm"),
        ("trainer.precision=bf16-true", "float32"),
        ("+optimizer.lr=1", "no _target_"),
        ("+trainer.strategy=ddp", "ddp_spawn"),
        ("trainer.max_steps=-1", "max_epochs"),
        ("trainer.num_nodes=2", "needs a launcher"),
    ],
)
def test_a_key_that_cannot_work_is_refused_at_once(override, message, train, tmp_path):
    with pytest.raises(InputError, match=message):
        train(override)
    assert not list(tmp_path.glob("cache/entries/*"))


@pytest.mark.parametrize(
    ("name", "schedule", "last"),
    [("adam", "constant", 0.002), ("adamw", "cosine", 0), ("sgd", "linear", 0), ("rmsprop", "default", 0)],
)
def test_the_optimizer_and_its_schedule_are_groups(name, schedule, last, spied):
    spied(f"optimizer={name}", f"lr_scheduler={schedule}", "model.lr=0.002")
    (optimizer,) = Spy.trainer.optimizers
    assert (type(optimizer).__name__.lower(), optimizer.defaults["lr"]) == (name, 0.002)
    assert optimizer.param_groups[0]["lr"] == pytest.approx(last, abs=1e-9)


def test_lightnings_own_callbacks_work(train):
    chosen = ("callbacks=[early_stopping,checkpoint,lr_monitor]", "callbacks.early_stopping.patience=1")
    folder, metrics = train(*NETWORK, *chosen, "model.lr=0")
    assert metrics["curves"]["classifier"]["step"] == [2, 4]
    assert len(list(folder.glob("logs/classifier/*/checkpoints/*.ckpt"))) == 1
    (log,) = folder.glob("logs/classifier/*/metrics.csv")
    assert {"lr-Adam", "loss", "validation_loss", "test_accuracy"} <= set(
        csv.DictReader(log.open()).fieldnames
    )


@pytest.mark.parametrize("model", ["bp", "svm"])
def test_any_logger_gets_the_settings_and_the_test_scores(model, train, monkeypatch):
    monkeypatch.setattr("fd.errors.Ledger", Ledger, raising=False)
    Ledger.settings, Ledger.scores = {}, {}
    _, metrics = train(f"model={model}", "input=spectrum", "logger._target_=fd.errors.Ledger")
    assert Ledger.settings["model"]["name"] == model and Ledger.settings["data"]["window"] == 512
    assert Ledger.scores["test_balanced_accuracy"] == metrics["balanced_accuracy"]
    assert Ledger.scores["validation_balanced_accuracy"] >= 0


@pytest.mark.parametrize("name", ["dpm_solver", "ddim", "ddpm"])
def test_the_diffusion_scheduler_is_a_group(name, train):
    runs = [
        train("model=bp", "augment.sampler_steps=3", f"augment/scheduler={own}")[0] for own in ("auto", name)
    ]
    usual, chosen = (load_generator(folder / "generator" / "0").generator for folder in runs)
    assert name.replace("_", "") in type(chosen.make_sampler(3)).__name__.lower()
    images = [own.sample([1], torch.Generator().manual_seed(0)) for own in (usual, chosen)]
    assert torch.equal(*images) == (name == "dpm_solver")


def test_the_ddpm_has_the_widths_and_patch_that_were_asked_for(train):
    folder, _ = train("model=bp", "augment.widths=[4,6]", "augment.patch=8")
    generator = load_generator(folder / "generator" / "0").generator
    assert (list(generator.unet.config.block_out_channels), generator.patch) == ([4, 6], 8)


@pytest.mark.parametrize(
    "overrides",
    [
        NETWORK,
        (*NETWORK, "split.validation=false"),
        (*NETWORK, "+trainer.max_epochs=4", "trainer.max_steps=-1"),
        (*NETWORK, "waveform=jitter", "waveform.windows=8", "waveform.per_batch=true"),
        (*NETWORK, "+trainer.accumulate_grad_batches=2", "trainer.max_steps=5"),
        (*NETWORK, "callbacks=early_stopping", "callbacks.early_stopping.patience=1", "model.lr=0.1"),
        ("model=svm", "augment=gan", "augment.critic_steps=2"),
    ],
    ids=["validated", "unvalidated", "epochs", "per_batch", "accumulated", "stopped", "gan"],
)
def test_training_goes_on_from_every_checkpoint_to_the_same_end(
    overrides, train, tmp_path, monkeypatch, capsys
):
    original, saved = Resume._save_checkpoint, []

    def keep_a_copy(self, trainer, path):
        original(self, trainer, path)
        saved.append((path, shutil.copy(path, tmp_path / f"{len(saved)}.ckpt")))

    with monkeypatch.context() as patch:
        patch.setattr(Resume, "_save_checkpoint", keep_a_copy)
        folder, whole = train(*overrides)
    assert len(saved) > 1
    for path, copy in saved:
        shutil.rmtree(tmp_path / "cache" / "entries")
        shutil.os.renames(copy, path)
        capsys.readouterr()
        again, metrics = train(*overrides)
        assert "Resuming" in capsys.readouterr().out
        assert weights(again) == weights(folder) and metrics["curves"] == whole["curves"], copy


def test_auto_passes_over_a_gpu_that_does_not_work(compose, tmp_path, monkeypatch, capsys):
    def no_kernels(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    config = compose("model=cnn", f"cache_dir='{tmp_path}'")
    monkeypatch.setattr("pytorch_lightning.accelerators.MPSAccelerator.is_available", lambda: True)
    assert Job(config, tmp_path).settings["accelerator"] == "cpu" or torch.cuda.is_available()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernels)
    job = Job(config, tmp_path)
    assert (job.settings["accelerator"], job.device.type) == ("cpu", "cpu")
    assert "no kernel image" in capsys.readouterr().out
