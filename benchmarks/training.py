"""A training step through Lightning, and two whole pipelines. Needs CWRU."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import balanced_accuracy_score
from torch.nn import functional

from benchmarks.commands import train
from benchmarks.measure import Row, agree, job, timed
from fd.cli.choosing import Chooser
from fd.models.base import Examples, Task
from fd.models.cnn import Cnn
from fd.training.batches import Batches
from fd.training.classifier import ClassifierModule
from fd.training.datamodule import VibrationDataModule
from fd.training.job import Job
from fd.training.run import run

_STEPS, _BATCH, _CLASSES = 200, 64, 4


def cnn_step() -> Row:
    rng = torch.Generator().manual_seed(0)
    labels = torch.randint(_CLASSES, (1024,), generator=rng)
    inputs = (
        torch.rand(_CLASSES, 1, 64, 64, generator=rng)[labels] + torch.rand(1024, 1, 64, 64, generator=rng)
    ) / 2
    task = Task((1, 64, 64), _CLASSES)

    def bare() -> Cnn:
        network = Cnn(task).to(memory_format=torch.contiguous_format)
        optimizer = torch.optim.Adam(network.parameters(), network.lr)
        for rows in torch.randint(len(labels), (_STEPS, _BATCH)):
            optimizer.zero_grad()
            functional.cross_entropy(network.head(network.body(inputs[rows])), labels[rows]).backward()
            optimizer.step()
        return network

    def ours() -> Cnn:
        module = ClassifierModule(Cnn(task), task)
        data = Batches(Examples(inputs, labels, np.empty(0)), _BATCH)
        with tempfile.TemporaryDirectory() as folder:
            own = job(folder, _STEPS)
            own.fit(module, data, own.settings, "classifier", own.folder, logger=own.logger("classifier"))
        return module.network

    (peer_seconds, first), (our_seconds, second) = timed(bare, 1), timed(ours, 1)
    with torch.no_grad():
        same = (first.eval()(inputs).argmax(1) == second.eval()(inputs).argmax(1)).float().mean()
    text = agree(
        same > 0.99, f"the trained networks agree on {same:.0%} of inputs; ours includes checkpoints"
    )
    images = _STEPS * _BATCH
    return Row(
        "CNN training, per image", "bare torch loop", peer_seconds / images, our_seconds / images, text
    )


def default_pipeline() -> Row:
    """From the recordings to the test windows' classes. The peer gets no varied copies, which is quicker."""
    from aeon.classification.convolution_based import MiniRocketClassifier

    config = Chooser().compose(
        "experiment=bench_scarce", "case=default", "data.stress_snr_db=null", "report=false"
    )
    plain = VibrationDataModule(config["data"], "raw", config["split"])
    inputs, labels, tested = plain.train.inputs.numpy(), plain.train.labels.numpy(), plain.test
    MiniRocketClassifier().fit(inputs[::50], labels[::50])  # compiles it
    peer_seconds, called = timed(
        lambda: MiniRocketClassifier().fit(inputs, labels).predict(tested.inputs.numpy()), 1
    )
    with tempfile.TemporaryDirectory() as folder:
        own = Job(config | {"cache_dir": folder}, Path(folder))
        our_seconds, metrics = timed(lambda: run(config, own, plain.recordings), 1)
    ours, theirs = metrics["balanced_accuracy"], balanced_accuracy_score(tested.labels, called)
    text = agree(ours > theirs - 0.01, f"balanced accuracy {ours:.1%}, the peer's {theirs:.1%}")
    return Row(
        "Default pipeline on scarce faults, fit and predict",
        "aeon's MiniRocket",
        peer_seconds,
        our_seconds,
        text,
    )


def cnn_to_accuracy() -> Row:
    """On the paper's protocol. A lag of 4 needs fewer steps than the paper's 3."""
    settings = ("experiment=generators", "hydra.mode=RUN", "case=cnn__none", "report=false")
    with tempfile.TemporaryDirectory() as name:
        (peer, first), (ours, second) = (
            train(Path(name, str(lag)), Path(name), *settings, f"input.L={lag}", f"trainer.max_steps={steps}")
            for lag, steps in ((3, 3000), (4, 1200))
        )
    reached = (
        f"accuracy {second['accuracy']:.1%} with lag 4 and 1200 steps, the peer's {first['accuracy']:.1%}"
    )
    text = agree(second["accuracy"] >= min(first["accuracy"], 0.975), reached)
    return Row("SDP and CNN, to 97.5%", "lag 3 and 3000 steps", peer.cpu_seconds, ours.cpu_seconds, text)


def rows() -> Iterator[Row]:
    for row in (cnn_step, default_pipeline, cnn_to_accuracy):
        yield row()
