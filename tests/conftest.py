import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.scripts import run_forked

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("NUMBA_NUM_THREADS", "1")  # or importing aeon or pyts gives torch every core


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """No test reads or fills the user's cache of diagnoses."""
    folder = tmp_path_factory.getbasetemp() / "user-cache"
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: folder / name)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings; tests that need it are skipped without FD_DATA."""
    if not os.environ.get("FD_DATA"):
        pytest.skip("FD_DATA is not set")
    return Path(os.environ["FD_DATA"])


# Simulated data and budgets small enough for a run to take about a second.
TINY = (
    "waveform=none",  # naming a stage selects the DDPM and the CNN
    "data.bearings=2",
    "data.seconds=1",
    "data.healthy_seconds=2",
    "data.window=512",
    "data.train_windows=24",
    "augment.steps=6",
    "++augment.ratio=0.5",  # for whichever augmenter is chosen, without asking for one
    "trainer.max_steps=6",
    "report=false",
)


@pytest.fixture(scope="session")
def compose():
    """The training config for the given overrides, as plain values."""
    from fd.cli.choosing import Chooser

    return Chooser().compose


@pytest.fixture
def train(compose, tmp_path):
    """Does a tiny run in this process, with the test's own cache. Returns its folder and metrics."""
    from fd.config import option
    from fd.training.job import Job
    from fd.training.run import run

    numbers = itertools.count()

    def train(*overrides, recordings=(), data=None):
        # A run that starts from another has no generator, whose keys would be refused.
        tiny = [
            own for own in TINY if "augment" not in own or not overrides or overrides[0][:9] != "init_from"
        ]
        config = compose(*tiny, f"cache_dir='{tmp_path / 'cache'}'", *overrides)
        config["data"] = data or config["data"]
        if "size" in config["input"]:
            config["input"]["size"] = min(config["input"]["size"], 32)
        if "sampler_steps" in config["augment"] and not any("sampler_steps" in own for own in overrides):
            config["augment"]["sampler_steps"] = min(config["augment"]["sampler_steps"], 5)
        if config["augment"].get("lessons") and not any("lessons" in own for own in overrides):
            config["augment"]["lessons"] = option("waveform", config["augment"]["lessons"]) | {"windows": 24}
        folder = tmp_path / f"run{next(numbers)}"
        return folder, run(config, Job(config, folder), recordings)

    return train


@pytest.fixture(scope="session")
def two_sensors():
    """Simulated recordings of two channels, each with a bearing of the class to itself."""
    from dataclasses import replace

    from fd.data.simulated import Simulated
    from fd.signals.recording import stack

    sides = [
        [
            replace(own, channels=(name,))
            for own in Simulated(bearings=2, seconds=2, healthy_seconds=2, seed=seed).load()
        ]
        for seed, name in enumerate("xy")
    ]
    return list(map(stack, zip(*sides, strict=True)))


@pytest.fixture
def command(tmp_path):
    """The arguments that start one of the scripts; `train.py` gets the tiny settings."""

    def command(script, *arguments):
        options = [argument for argument in arguments if argument == "-m"]
        settings = [*TINY, "input.size=32", "++augment.lessons=null"] if script == "train" else []
        overrides = [*settings, f"cache_dir='{tmp_path / 'cache'}'", *arguments[len(options) :]]
        return [sys.executable, str(Path(__file__).parents[1] / f"{script}.py"), *options, *overrides]

    return command


@pytest.fixture
def cli(command, tmp_path):
    """Runs a script as a user would, in the test's folder, and checks its exit status."""

    def cli(script, *arguments, status=0, **options):
        line = command(script, *arguments)
        if options or script == "diagnose":  # which imports none of the slow libraries
            done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=600, **options)
        else:
            done = run_forked(line[1:], tmp_path, timeout=600)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return cli
