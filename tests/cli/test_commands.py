import csv
import json
import os
import re

import numpy as np
import pytest

from tests.scripts import run_forked


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


def test_a_run_is_scored_again_drawn_from_exported_and_never_overwritten(cli, tmp_path):
    trained = cli("train", "report=true", "logger=tensorboard", "data.test_snr_db=3", "hydra.run.dir=run")
    run = tmp_path / "run"
    assert "balanced accuracy" in trained.stdout and "Warning" not in trained.stderr
    assert {"metrics.json", "model", "report.html", "confusion.png", "config.yaml"} <= {
        p.name for p in run.iterdir()
    }
    assert list(run.glob("logs/classifier/*/events.*"))

    cli("evaluate", "run=run", "hydra.run.dir=again")
    for key in ("accuracy", "macro_auroc", "confusion", "split"):
        assert metrics(tmp_path / "again")[key] == metrics(run)[key]
    other = ["data=simulated", "data.bearings=2", "data.seconds=1", "data.healthy_seconds=2"]
    assert "Left out 15 recordings" in cli("evaluate", "run=run", *other, "hydra.run.dir=other").stdout

    cli("generate", "run=run", "count=3", "hydra.run.dir=drawn")
    assert np.load(tmp_path / "drawn" / "generated.npz")["images"].shape == (15, 1, 32, 32)
    assert (
        len(list(tmp_path.glob("drawn/images/inner/*.png"))) == 3
        and (tmp_path / "drawn" / "sheet.png").exists()
    )
    cli("evaluate", "task=export", "run=run")
    assert (run / "model.onnx").exists()

    before = {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}
    assert "finished run" in cli("train", "seed=1", "hydra.run.dir=run", status=2).stderr
    assert before == {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}


def test_a_sweep_whose_summary_fails_does_not_exit_as_a_success(command, tmp_path):
    sweep = command("train", "-m", "model=bp", "augment=none", "+own_summary._target_=os.path.join")
    done = run_forked(sweep[1:], tmp_path, timeout=600)
    assert done.returncode == 2 and "TypeError" in done.stderr


def test_a_failed_job_leaves_the_sweep_and_its_summary(cli, tmp_path):
    sweep = [
        "-m",
        "model=bp",
        "augment=oversample",
        "augment.ratio=0,-1,1",
        "seed=0,1",
        "hydra.sweep.dir=sweep",
    ]
    assert "2 of 6 jobs failed" in cli("train", *sweep, status=2).stderr
    rows = list(csv.DictReader((tmp_path / "sweep" / "summary.csv").open()))
    assert [(row["augment.ratio"], row["runs"]) for row in rows] == [("0", "2"), ("-1", "0"), ("1", "2")]
    expected = np.mean([metrics(tmp_path / "sweep" / job)["accuracy"] for job in "01"])
    assert float(rows[0]["accuracy"]) == pytest.approx(expected, abs=1e-5)
    assert "augment.ratio (or auto, or balance)=-1" in (tmp_path / "sweep" / "report.html").read_text(
        encoding="utf-8"
    )
    assert cli("train", *sweep, status=2).stdout.count("already finished") == 4
    assert "another sweep" in cli("train", "-m", "seed=5,6", "hydra.sweep.dir=sweep", status=2).stderr


def test_the_sdp_search_ends_with_overrides_to_paste(cli, tmp_path):
    search = ["task=sdp_search", "input.L=1,3", "input.g=10,40", "data.bearings=2", "data.healthy_seconds=3"]
    done = cli("evaluate", "-m", *search, "hydra.sweep.dir=search")
    best = min(
        csv.DictReader((tmp_path / "search" / "summary.csv").open()),
        key=lambda row: float(row["correlation"]),
    )
    assert done.stdout.strip().endswith(f"input.L={best['L']} input.g={best['g']}")
    assert (tmp_path / "search" / "summary.png").exists()


@pytest.mark.parametrize(
    ("script", "argument", "message"),
    [
        ("train", "augment.ratoi=1", "Valid keys of augment=ddpm: ratio, steps"),
        ("train", "model=cnnn", "Choose from bp, cbam_cnn, cnn,"),
        ("train", "sead=1", "Valid keys: seed"),
        ("train", "data.root=a b,(", "in quotes"),
        ("evaluate", "run=nowhere", "not a finished run"),
        ("generate", "count=3", "Name the run"),
    ],
)
def test_a_mistake_names_the_valid_choices(script, argument, message, cli):
    assert message in cli(script, argument, status=2).stderr


def test_someone_elses_files_are_left_alone(cli, tmp_path):
    (tmp_path / "model").mkdir()
    assert "already holds model" in cli("train", "hydra.run.dir=.", status=2).stderr


def test_a_job_returns_its_validation_score_to_the_sweeper(cli, tmp_path):
    (tmp_path / "listener.py").write_text(
        "from hydra.experimental.callback import Callback\n"
        "class Listener(Callback):\n"
        "    def on_job_end(self, config, job_return, **_):\n"
        "        print('returned', job_return.return_value)\n"
    )
    sweep = [
        "-m",
        "model=svm",
        "input=stft",
        "augment=none",
        "split.validation=true,false",
        "hydra.sweep.dir=out",
    ]
    listener = "+hydra.callbacks.own={_target_:listener.Listener}"
    printed = cli("train", *sweep, listener, env=os.environ | {"PYTHONPATH": str(tmp_path)}).stdout
    score = metrics(tmp_path / "out" / "0")["validation_balanced_accuracy"]
    assert re.findall("returned (.*)", printed) == [str(score), "nan"]
