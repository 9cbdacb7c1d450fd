"""Runs that are killed, or that run out of disk, and are then started again."""

import json
import resource
import signal

import pytest

from tests.scripts import run_forked

# Kills the process at the given call of a function, then runs the script as it is.
KILLER = """
import importlib, os, runpy, signal, sys
module, path, fatal = sys.argv[1].split(":")
sys.argv = sys.argv[2:]
sys.path.insert(0, os.path.dirname(sys.argv[0]))
owner, (*parents, name) = importlib.import_module(module), path.split(".")
for parent in parents:
    owner = getattr(owner, parent)
original, calls = getattr(owner, name), []
def counted(*arguments, **keywords):
    calls.append(None)
    if len(calls) == int(fatal):
        os.kill(os.getpid(), signal.SIGKILL)
    return original(*arguments, **keywords)
setattr(owner, name, counted)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def run_until(place, command, folder, killer=KILLER):
    (folder / "killer.py").write_text(killer)
    return run_forked([str(folder / "killer.py"), place, *command[1:]], folder, timeout=600)


def weights(folder):
    return (folder / "model" / "weights.safetensors").read_bytes()


def test_a_run_killed_at_every_stage_ends_as_if_it_never_was(command, cli, train, tmp_path):
    def killed_at(place):
        done = run_until(place, command("train", "hydra.run.dir=out"), tmp_path)
        assert done.returncode == -signal.SIGKILL, done.stderr
        assert not (tmp_path / "out" / "model").exists() and not (tmp_path / "out" / "metrics.json").exists()
        return done.stdout

    killed_at("fd.augment.ddpm:Ddpm.on_train_batch_end:4")
    assert "Resuming the generator" in killed_at("fd.augment.ddpm:Ddpm.sample:3")
    drawn = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/entries/*/samples/*/*/weights*")}
    assert len(drawn) == 2
    assert "generator is in the cache" in killed_at("fd.training.callbacks:BestWeights.on_validation_end:4")
    assert drawn == {path: path.stat().st_mtime_ns for path in drawn}
    # With all else cached, the model is flushed after config.yaml, the generator's files and the curves.
    assert "Resuming the classifier" in killed_at("os:fsync:5")
    assert list(tmp_path.glob("out/.partial-*/model/weights.safetensors"))
    assert "Resuming the classifier" in cli("train", "hydra.run.dir=out").stdout

    assert not list(tmp_path.glob("cache/entries/*/checkpoint*"))
    as_the_command = ("augment.sampler_steps=15", "augment.lessons=null")
    folder, whole = train(f"cache_dir='{tmp_path / 'fresh'}'", *as_the_command)
    assert weights(tmp_path / "out") == weights(folder)
    assert json.loads((tmp_path / "out" / "metrics.json").read_text())["curves"] == whole["curves"]


def test_a_damaged_checkpoint_is_not_resumed(train, tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr("fd.training.run.save_model", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            train("augment=none")
    (checkpoint,) = tmp_path.glob("cache/entries/*/checkpoint.ckpt")
    content = bytearray(checkpoint.read_bytes())
    content[len(content) // 2] ^= 0xFF
    checkpoint.write_bytes(content)
    assert train("augment=none")[1]["curves"]["classifier"]["step"] == [1, 2, 3, 4, 5, 6]
    assert "Resuming" not in capsys.readouterr().out


def test_a_full_disk_loses_nothing(cli, train, tmp_path):
    train()
    cached = {path: path.read_bytes() for path in tmp_path.glob("cache/entries/*/generator/*")}

    def fill():  # every write past 1 MB now fails, as on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert "Free some space" in cli("train", "seed=1", "hydra.run.dir=out", status=2, preexec_fn=fill).stderr
    assert cached == {path: path.read_bytes() for path in tmp_path.glob("cache/entries/*/generator/*")}
    cli("train", "seed=1", "hydra.run.dir=out")
    assert (tmp_path / "out" / "metrics.json").exists()


def test_a_crashed_launcher_still_leaves_a_summary(command, tmp_path):
    crash = KILLER.replace("os.kill(os.getpid(), signal.SIGKILL)", "raise RuntimeError('worker lost')")
    sweep = command("train", "-m", "model=svm", "augment=none", "seed=0,1", "hydra.sweep.dir=out")
    done = run_until("hydra.core.utils:_flush_loggers:1", sweep, tmp_path, crash)  # between two jobs
    assert done.returncode == 2 and "worker lost" in done.stderr
    assert (tmp_path / "out" / "summary.csv").read_text().splitlines()[1].startswith("1,")


@pytest.mark.parametrize(
    ("name", "status", "place"),
    [
        ("SIGTERM", 143, "fd.augment.ddpm:Ddpm.on_train_batch_end:2"),
        ("SIGTERM", 143, "fd.augment.ddpm:Ddpm.sample:2"),
        ("SIGTERM", 143, "fd.training.callbacks:BestWeights.on_validation_end:6"),  # after the last step
        ("SIGINT", 130, "fd.training.callbacks:BestWeights.on_validation_end:2"),
    ],
)
def test_a_run_that_is_told_to_stop_does_not_report_success(name, status, place, command, tmp_path):
    sweep = command("train", "-m", "seed=0,1", "hydra.sweep.dir=out")
    stopper = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{KILLER}"
    done = run_until(place, sweep, tmp_path, stopper.replace("SIGKILL", name))
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    assert not list(tmp_path.glob("out/*/metrics.json"))
