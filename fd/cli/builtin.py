"""`python -m fd.cli.builtin [KEY=VALUE...]` rebuilds the model that `diagnose.py` uses when given none."""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fd.augment.waveform import Material
from fd.cli.app import exit_on_bad_input, quieten
from fd.cli.choosing import Chooser
from fd.data.plan import Plan
from fd.data.splits import Parts
from fd.diagnosis.opening import BUILT_IN
from fd.models.base import Examples, Task
from fd.models.saved import save_model
from fd.signals.scenes import any_machine
from fd.training.classifying import ClassifierStage
from fd.training.datamodule import VibrationDataModule
from fd.training.job import Job

_RECIPE = [
    "experiment=auto_physics",
    *("waveform.scenes=30000", "waveform.shortest=0.15", "input.revolutions=64", "input.fewest=10"),
    *("model.width=48", "model.decay=0.1", "trainer.max_steps=10000"),
    "+trainer.limit_val_batches=0",  # the held-out scenes only calibrate it
]


class AnyMachines(VibrationDataModule):
    """No recordings: every scene is simulated on a machine of its own speed, rate and bearing."""

    def __init__(self, scenes: int, **settings: Any) -> None:
        super().__init__([], **settings)
        self.plan = Plan(self.input, 0, tuple(self.waveform.supplies([])), Parts([], [], {}))
        rng = np.random.default_rng(self.seed)
        self.train, self.validation = (self._simulate(count, rng) for count in (scenes, scenes // 8 + 1))
        self.task = Task(tuple(self.train.inputs.shape[1:]), len(self.classes), self.input.picture)

    def _simulate(self, scenes: int, rng: np.random.Generator) -> Examples:
        material = Material([], [any_machine(rng) for _ in range(scenes)], self.plan.length)
        return self.examples(replace(self.waveform, scenes=scenes)(material, rng))  # type: ignore[call-arg]


def rebuild(folder: Path, overrides: Sequence[str] = ()) -> None:
    """Trains the default pipeline on simulated machines alone."""
    config = Chooser().compose(*_RECIPE, *overrides)
    with tempfile.TemporaryDirectory() as logs:
        job, stages = Job(config, Path(logs)), {key: config[key] for key in ("input", "waveform", "seed")}
        data = AnyMachines(config["waveform"]["scenes"], **stages, drop_last=True, scratch=job.cache.scratch)
        classify = ClassifierStage(data, job, None, **{key: config[key] for key in ClassifierStage.GROUPS})
        save_model(classify(config["input"]), folder)
        classify.forget()


if __name__ == "__main__":
    quieten()
    with exit_on_bad_input():
        rebuild(BUILT_IN, sys.argv[1:])
    print(f"Wrote {BUILT_IN}")
