import json
from dataclasses import replace

import numpy as np
import pytest
import yaml

from fd.cli.choosing import best_pipeline, preset_overrides
from fd.config import CONF
from fd.signals.catalogue import CATALOGUE
from fd.signals.recording import Recording
from fd.training.datamodule import VibrationDataModule
from tests.scripts import run_forked

KNOWN = Recording(np.zeros(120000, np.float32), 12000, "normal", rpm=1500, orders=CATALOGUE["6205"].orders)


def keys_of(overrides):
    """Each option that is named, and each key with the option that must have it."""
    given = dict(own.split("=", 1) for own in overrides)
    groups = {key: value for key, value in given.items() if (CONF / key).is_dir()}
    return {(key, groups.get(key.split(".")[0])) for key in given}


@pytest.mark.parametrize("preset", sorted(path.stem for path in (CONF / "experiment").glob("*.yaml")))
def test_every_option_and_key_of_every_preset_composes(preset, compose):
    tried = set()
    for budget in ("quick", "paper"):
        named = [f"experiment={preset}", f"budget={budget}"]
        base = compose(*named)
        assert budget == "quick" or base["repeats"] == 10
        for case in base["cases"] or [None]:
            keys = keys_of(preset_overrides(base | {"case": case})) | {"any case"}
            if keys <= tried:
                continue
            tried |= keys
            config = compose(*named, f"case={case or 'null'}")
            data = VibrationDataModule(*(config[group] for group in ("data", "input", "split", "waveform")))
            assert data.name == config["data"]["name"]


@pytest.mark.parametrize(
    ("change", "preset"),
    [
        ({}, "auto_physics"),
        ({"label": "inner"}, "auto_physics"),
        ({"rpm": None}, "auto_spectrum"),
        ({"orders": None}, "auto_spectrum"),
        ({"label": "inner_07"}, "auto_spectrum"),
        ({"samples": np.zeros(12000, np.float32)}, "auto_physics input.revolutions=20"),
        ({"samples": np.zeros(4096, np.float32), "label": "inner"}, "auto_spectrum"),
    ],
)
def test_the_pipeline_follows_from_what_is_known(change, preset):
    assert " ".join(best_pipeline([KNOWN, replace(KNOWN, **change)])[0]) == f"experiment={preset}"


def pipeline(config):
    return " ".join(config[stage]["name"] for stage in ("waveform", "input", "augment", "model"))


TRAIN = str(CONF.parent / "train.py")
SMALL = ("data.bearings=2", "data.healthy_seconds=3")


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        (["seed=1", "trainer.max_steps=5", "split.fold=1"], "physics order none order_net"),
        (["model.lr=0.007"], "physics order none order_net"),
        (["model.width=8", "waveform.scenes=5"], "physics order none order_net"),
        (["data.seconds=0.3", "model.widths=[8]"], "vary spectrum none bp"),
        (["augment.ratio=0"], "physics order none order_net"),
        (["augment.ratio=0.5"], "physics order ddpm order_net"),
        (["model=cnn"], "none sdp ddpm cnn"),
        (["input=stft"], "none stft ddpm cnn"),
        (["input=spectrum", "model.widths=[8]"], "none spectrum none bp"),
        (["model=svm", "input=raw"], "none raw none svm"),
        (["model=cnn1d", "augment.ratio=1"], "none raw ddpm_wave cnn1d"),
        (
            ["experiment=bench_scarce", "case=paper_c", "model.trees=3"],
            "none wavelet_packet none deep_forest",
        ),
    ],
)
def test_a_key_tunes_the_pipeline_that_would_have_run(overrides, expected, compose):
    config = compose(*SMALL if "experiment" not in overrides[0] else (), *overrides)
    assert pipeline(config) == expected
    for key, _, value in (override.partition("=") for override in overrides if "." in override.split("=")[0]):
        group, name = key.split(".")
        assert config[group][name] == yaml.safe_load(value)


def run_and_show(tmp_path, *arguments):
    """What `--cfg job` shows, and what the same command then runs."""
    command = [TRAIN, *arguments, "cache_dir=cache", "hydra.run.dir=run"]
    shown, done = (run_forked([*command, *own], tmp_path, timeout=600) for own in (["--cfg", "job"], []))
    assert shown.returncode == done.returncode == 0, shown.stderr + done.stderr
    shown, ran = yaml.safe_load(shown.stdout), yaml.safe_load((tmp_path / "run" / "config.yaml").read_text())
    assert ran == {key: shown[key] for key in ran}
    return ran, json.loads((tmp_path / "run" / "model" / "model.json").read_text())


def test_the_config_shown_is_the_config_run(tmp_path):
    quick = ["waveform.scenes=8", "trainer.max_steps=2", "report=false"]
    ran, model = run_and_show(tmp_path, *SMALL, *quick, "model.lr=0.007")
    assert pipeline(ran) == "physics order none order_net"
    assert (model["model"]["name"], model["model"]["lr"]) == ("order_net", 0.007)


def test_a_config_that_lacks_fds_own_is_refused(tmp_path):
    (tmp_path / "mine.yaml").write_text("model: {lr: 0.1}")
    done = run_forked([TRAIN, f"--config-path={tmp_path}", "--config-name=mine"], tmp_path, timeout=600)
    assert done.returncode == 2 and "defaults: [train, _self_]" in done.stderr


def test_a_config_of_ones_own_is_run_and_so_is_a_runs_own(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "defaults: [train, override input: spectrum, override model: svm, _self_]\n"
        "model: {C: 3}\ndata: {bearings: 2, healthy_seconds: 3, train_windows: 20}\nreport: false\n"
    )
    ran, model = run_and_show(tmp_path, "--config-dir=.", "--config-name=mine")
    assert pipeline(ran) == "none spectrum none svm" and model["model"]["C"] == 3
    (tmp_path / "again").mkdir()
    assert run_and_show(tmp_path / "again", "--config-dir=../run", "--config-name=config") == (ran, model)
