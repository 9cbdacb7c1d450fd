"""Several processes on the CPU: gloo on loopback, joblib, and submitit's local executor."""

import csv
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from fd.training import cluster

LOOPBACK = os.environ | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def check_shared_work(tmp_path, folder, alone):
    """Both ranks drew samples, and the test windows are those of one process alone."""
    metrics = json.loads((folder / "metrics.json").read_text())
    assert list(map(sum, metrics["confusion"])) == list(map(sum, alone["confusion"]))
    assert metrics["counts"] == alone["counts"] | {"generated": dict.fromkeys(alone["classes"], 12)}
    blocks = tmp_path.glob("cache/entries/*/samples/*/*/samples.json")
    assert {json.loads(path.read_text())["rank"] for path in blocks} == {0, 1}
    assert len(list(tmp_path.rglob("metrics.json"))) == 1 + len(list(folder.parent.glob("*/model")))
    return metrics


@pytest.fixture
def alone(train):
    return train("augment=oversample", "model=bp")[1]


def test_two_devices_in_a_sweep(cli, tmp_path, alone):
    sweep = [
        "trainer.devices=2",
        "trainer.accelerator=cpu",
        "augment=ddpm_wave,oversample",
        "hydra.sweep.dir=out",
    ]
    cli("train", "-m", *sweep, env=LOOPBACK)
    assert check_shared_work(tmp_path, tmp_path / "out" / "0", alone)["curves"]["classifier"]["step"][-1] == 6
    assert [row["runs"] for row in csv.DictReader((tmp_path / "out" / "summary.csv").open())] == ["1"] * 2
    assert not (tmp_path / "multirun").exists() and not (tmp_path / "outputs").exists()


@pytest.mark.parametrize("launcher", ["torchrun", "slurm"])
def test_two_nodes(launcher, command, tmp_path, alone):
    python, *arguments = command("train", "trainer.accelerator=cpu")
    port, nodes = str(free_port()), []
    for rank in "01":
        start, variables = [python], {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
        if launcher == "torchrun":
            start += ["-m", "torch.distributed.run", "--nnodes=2", f"--node-rank={rank}"]
            start += ["--master-addr=127.0.0.1", f"--master-port={port}"]
        else:  # what srun sets for one task on each of two nodes
            variables |= dict.fromkeys(("SLURM_NTASKS", "SLURM_STEP_NUM_TASKS", "SLURM_NNODES"), "2")
            variables |= {
                "SLURM_PROCID": rank,
                "SLURM_NODEID": rank,
                "SLURM_LOCALID": "0",
                "SLURM_NTASKS_PER_NODE": "1",
                "SLURM_JOB_NAME": "interactive",  # as under salloc, where Lightning would see no SLURM
            }
        nodes.append(subprocess.Popen([*start, *arguments], cwd=tmp_path, env=LOOPBACK | variables))
    try:
        assert [node.wait(timeout=400) for node in nodes] == [0, 0]
    finally:
        for node in nodes:
            node.kill()
    (folder,) = tmp_path.glob("outputs/*/*")
    check_shared_work(tmp_path, folder, alone)


def test_the_shell_of_an_allocation_is_one_process(monkeypatch):
    for name, value in {"NTASKS": "4", "NTASKS_PER_NODE": "2", "NNODES": "2", "JOB_NAME": "fd"}.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert cluster.is_leader() and cluster.layout() == {"devices": 1, "num_nodes": 1}


WATCHER = """
from pytorch_lightning import Callback

class Unshared(Callback):
    def on_train_start(self, trainer, module):
        data = trainer.datamodule
        inputs = [data.train.inputs, *data.generated.values()]
        assert [own.is_shared() for own in inputs] == [False, False]
"""


def test_two_devices_need_no_shared_memory_for_inputs_and_no_block_each(cli, tmp_path):
    (tmp_path / "watcher.py").write_text(WATCHER)
    one_block = ["data=fan", "augment=wgan_gp", "augment.learn_healthy=false"]
    watched = ["+callbacks.mine._target_=watcher.Unshared", "trainer.devices=2", "trainer.accelerator=cpu"]
    cli("train", *one_block, *watched, env=LOOPBACK | {"PYTHONPATH": str(tmp_path)})
    assert len(list(tmp_path.glob("cache/entries/*/samples/*/*"))) == 1


@pytest.mark.parametrize("launcher", [["joblib", "hydra.launcher.n_jobs=2"], ["submitit_local"]])
def test_parallel_jobs_train_a_shared_generator_once(launcher, cli, tmp_path):
    sweep = [f"hydra/launcher={launcher[0]}", *launcher[1:], "augment.ratio=0.5,1", "hydra.sweep.dir=out"]
    checkout = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}  # submitit's workers import fd
    assert "Summary" in cli("train", "-m", *sweep, env=checkout).stdout
    rows = list(csv.DictReader((tmp_path / "out" / "summary.csv").open()))
    assert sorted(float(row["generator_seconds"]) > 0 for row in rows) == [False, True]


OWN_TRAINER = """
import fd, torch
from pytorch_lightning import Trainer

if __name__ == "__main__":
    data = fd.VibrationDataModule(input="spectrum", bearings=2, train_windows=32, batch_size=8)
    model = fd.ClassifierModule("bp", data.task)
    trainer = Trainer(max_epochs=1, devices=2, accelerator="cpu", strategy="ddp_spawn")
    trainer.fit(model, data)
    assert torch.load(trainer.checkpoint_callback.best_model_path)["global_step"] == 5 * 32 / 8 / 2
    assert model.network.mean.any() and "validation_accuracy" in trainer.callback_metrics
"""


def test_two_devices_share_an_epoch_in_ones_own_trainer(tmp_path):
    (tmp_path / "own.py").write_text(OWN_TRAINER)
    variables = LOOPBACK | {"PYTHONPATH": str(Path(__file__).parents[2]), "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "own.py"], cwd=tmp_path, env=variables, check=True)
