"""Outside code: the example package against fd's wheel, and what a saved model may run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fd
from fd.errors import UntrustedCode

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "my_lab"


def knocking(seed):
    samples = np.random.default_rng(seed).standard_normal(32000)
    samples[::97] += 7
    return samples


def test_the_example_package_runs_against_the_installed_wheel(tmp_path):
    site = tmp_path / "site"
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", site, ROOT, EXAMPLE], check=True
    )

    def command(*arguments, status=0, path=(site,)):
        variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
        done = subprocess.run(arguments, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stdout + done.stderr

    assert str(site) in command(sys.executable, "-c", "import fd.config; print(fd.config.CONF)")
    train, evaluate, diagnose = (site / "bin" / f"fd-{name}" for name in ("train", "evaluate", "diagnose"))
    command(train, "experiment=my_lab", "model.width=8", "cache_dir=cache", "hydra.run.dir=run")
    metrics = json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert (metrics["data"], metrics["pipeline"]["model"], metrics["split"]) == ("knocks", "small", "bearing")
    assert metrics["balanced_accuracy"] > 0.95
    assert "gradient_norm" in next(tmp_path.glob("run/logs/classifier/*/metrics.csv")).read_text()
    assert "Results" in command(evaluate, "run=run", "report=false", "cache_dir=cache")

    np.concatenate([[8000], knocking(1)]).astype("<f4").tofile(tmp_path / "today.f32")
    (result,) = json.loads(command(diagnose, "today.f32", "--model", "run/model", "--json"))
    assert result["probabilities"]["knocking"] > 0.9

    # No longer a plug-in, though it can still be imported.
    np.save(tmp_path / "today.npy", knocking(1))
    next(site.glob("my_lab-*/entry_points.txt")).unlink()
    on_file = (diagnose, "today.npy", "--fs", "8000", "--model", "run/model", "--json")
    assert "--trust my_lab" in command(*on_file, status=2)
    assert json.loads(command(*on_file, "--trust", "my_lab"))[0]["probabilities"] == result["probabilities"]
    assert "trust=[my_lab]" in command(evaluate, "run=run", status=2)


OWN = """
from torch import nn
from fd.augment.base import Remedy
from fd.augment.waveform import Waveform
from fd.signals.windows import cut
import os, typing

if typing.TYPE_CHECKING:
    from fd.models.base import Task

class Plain(nn.Module):
    def __init__(self, task: Task, activation):
        super().__init__()
        self.layers = nn.Sequential(activation, nn.Linear(task.shape[0], task.classes))
    def forward(self, inputs):
        return self.layers(inputs)

class Swish(nn.SiLU):
    pass

class Again(Waveform):
    def __call__(self, material, rng):
        for recording in material.recordings:
            yield from cut(recording.piece(0, 512), material.window(recording.machine))

class Zeros(Remedy):
    def sample(self, counts, seed):
        return {label: 0 * self.inputs[:count] for label, count in counts.items()}

def share_right(predictions):
    return {"share_right": float((predictions.probabilities.argmax(1) == predictions.labels).mean())}
"""


@pytest.fixture
def folder(train, tmp_path, monkeypatch):
    (tmp_path / "own_lab.py").write_text(OWN)
    monkeypatch.syspath_prepend(tmp_path)
    own = [
        "augment=none",
        "+waveform._target_=own_lab.Again",
        "+augment._target_=own_lab.Zeros",
        "input=spectrum",
    ]
    own += ["+model={_target_:own_lab.Plain,lr:0.1,activation:{_target_:own_lab.Swish}}"]
    return train(*own, "+scores.own={_target_:own_lab.share_right}")


def test_every_stage_can_be_a_target_and_a_model_any_torch_module(folder):
    folder, metrics = folder
    assert metrics["pipeline"]["model"] == "own_lab.Plain"
    assert metrics["counts"]["waveform"]["inner"] == 3 and metrics["counts"]["generated"]["inner"] == 12
    assert metrics["own_scores"] == {"share_right": metrics["accuracy"]}
    with pytest.raises(UntrustedCode, match="--trust own_lab"):
        fd.load_model(folder)
    assert fd.load_model(folder, trust=["own_lab"]).classifier.lr == 0.1


@pytest.mark.parametrize(
    "target",
    ["os.mkdir", "own_lab.os.mkdir", "own_lab:os.mkdir", "fd.storage.os.mkdir", "fd.storage.write_text"],
)
def test_trust_reaches_no_further_than_the_package(target, folder, tmp_path):
    path = folder[0] / "model" / "model.json"
    description = json.loads(path.read_text())
    description["model"]["activation"] = {"_target_": target, "path": str(tmp_path / "ran")}
    path.write_text(json.dumps(description))
    with pytest.raises(UntrustedCode):
        fd.load_model(folder[0], trust=["own_lab"])
    assert not (tmp_path / "ran").exists()


def test_a_folder_takes_a_reader_by_target(train, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    for seed, label in enumerate(["normal", "knocking"]):
        (tmp_path / "files" / label).mkdir(parents=True)
        np.concatenate([[8000], knocking(seed)]).astype("<f4").tofile(tmp_path / "files" / label / "a.bin")
    reader = {"_target_": "my_lab.readers.read_f32", "_partial_": True}
    data = fd.VibrationDataModule("folder", root=str(tmp_path / "files"), reader=reader)
    assert [(own.label, own.fs_hz, len(own)) for own in data.recordings] == [
        ("knocking", 8000, 32000),
        ("normal", 8000, 32000),
    ]
