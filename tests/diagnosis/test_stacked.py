"""A model that reads two channels, from a folder to `diagnose.py`. Only the second shows the fault."""

import json

import numpy as np
import pytest

import fd
from fd.cli.choosing import Chooser
from fd.cli.diagnose import main
from fd.training.job import Job
from fd.training.run import run
from tests.diagnosis.machines import FS, Machine


def channels(label, seed):
    far, near = Machine(seed=seed), Machine(seed=100 + seed)
    return np.stack([far.samples, (near.knocks(3.585) if label == "outer" else near).samples])


def save(path, samples, header="far,near"):
    np.savetxt(path, samples.T, "%.5f", ",", header=header, comments="")
    return str(path)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stacked")
    for number, label in enumerate(["normal", "outer"] * 3):
        (folder / label).mkdir(exist_ok=True)
        save(folder / label / f"{number}.csv", channels(label, number))
    data = ["data=folder", f"data.root='{folder}'", f"data.fs={FS}", "data.channel=[far,near]"]
    config = Chooser().compose(
        *data, "waveform.windows=200", "trainer.max_steps=150", f"cache_dir='{folder}/.cache'"
    )
    metrics = run(config, Job(config, folder / ".run"))
    assert (metrics["balanced_accuracy"], metrics["channels"]) == (1, ["far", "near"])
    return folder / ".run" / "model"


def diagnosed(capsys, model, *arguments):
    main([*arguments, "--model", str(model), "--fs", str(FS), "--json"])
    return json.loads(capsys.readouterr().out)


def test_a_file_gets_one_verdict_however_its_columns_are_ordered_or_named(model, tmp_path, capsys):
    capsys.readouterr()
    for label in ("normal", "outer"):
        samples = channels(label, 20)
        [plain] = diagnosed(capsys, model, save(tmp_path / "a.csv", samples))
        [turned] = diagnosed(capsys, model, save(tmp_path / "b.csv", samples[::-1], "near,far"))
        [named] = diagnosed(capsys, model, save(tmp_path / "c.csv", samples, "u,v"), "--channel", "u,v")
        assert (plain["verdict"], plain["channel"]) == (label, "far+near")
        assert plain["probabilities"] == turned["probabilities"] == named["probabilities"]
        assert fd.diagnose(samples, model, fs=FS).verdict == label


@pytest.mark.parametrize("more", [[], ["--channel", "u"], ["--channel", "u,u"]])
def test_other_channels_are_refused(model, tmp_path, capsys, more):
    with pytest.raises(SystemExit, match="2"):
        diagnosed(capsys, model, save(tmp_path / "a.csv", channels("outer", 20), "u,v"), *more)
    assert "reads 2 channels together (far, near)" in capsys.readouterr().err


def test_one_unfit_channel_withholds_the_verdict(model):
    samples = channels("outer", 20)
    samples[0] = samples[0].clip(*np.quantile(samples[0], [0.1, 0.9]))
    diagnosis = fd.diagnose(samples, model, fs=FS)
    assert diagnosis.verdict == "uncertain" and "clipped" in " ".join(diagnosis.reasons)


@pytest.mark.parametrize("loud", [0, 1])
def test_the_loudest_channel_sets_the_status(model, loud):
    samples = 0.01 * channels("normal", 20)
    assert fd.diagnose(samples, model, fs=FS, unit="g").status == "good"
    samples[loud] *= 1000
    assert fd.diagnose(samples, model, fs=FS, unit="g").status == "danger"
