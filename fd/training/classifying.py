"""The flow's stage that fits any classifier."""

from functools import partial
from typing import Any

import torch
from torch import Tensor

from fd.components import Settings, title
from fd.errors import InputError
from fd.evaluation.labels import SCORE_TITLES
from fd.evaluation.scoring import calibrate
from fd.models.base import Classifier, Estimator
from fd.models.network import Network, build_model
from fd.models.trained import TrainedModel
from fd.report.console import say
from fd.source import code_digest
from fd.storage import digest
from fd.training.callbacks import BestWeights, History, make_callbacks
from fd.training.classifier import ClassifierModule, adapts
from fd.training.cluster import is_leader, leader_decides
from fd.training.datamodule import VibrationDataModule
from fd.training.job import Job, forget_checkpoint
from fd.training.transfer import Earlier


class ClassifierStage:
    """Fits a network through Lightning, or an estimator by itself. Bad settings are refused at once."""

    GROUPS = ("model", "optimizer", "lr_scheduler", "callbacks", "adapt")

    def __init__(
        self,
        data: VibrationDataModule,
        job: Job,
        earlier: Earlier | None,
        model: Settings,
        **training: Settings,
    ) -> None:
        training["adapt"] = training["adapt"] if adapts(training.get("adapt")) else {}
        self.earlier = earlier
        self.data, self.job, self.model, self.training = data, job, model, training
        self.logger, self.curves, self.scores = (
            job.logger("classifier"),
            dict[str, History](),
            dict[str, Any](),
        )
        self._entries: list[str] = []
        self._stepless = isinstance(build_model(model, data.task), Estimator)
        if self._stepless:
            for key in (
                key for key, given in (training | {"waveform.per_batch": data.redrawn}).items() if given
            ):
                raise InputError(
                    f"model={title(model)} takes no batches, so {key} cannot apply. Leave it out."
                )
        else:
            self._module(None).optimization(steps=100)
        if training["adapt"] and not data.plan.unlabelled:
            raise InputError("adapt.share=0 leaves nothing to adapt to. Raise it, or use adapt=none.")
        for callback in make_callbacks("callbacks", training.get("callbacks")):
            if str(getattr(callback, "monitor", "")).startswith("validation") and not data.plan.validation:
                raise InputError("A callback monitors validation, but this split leaves no validation part.")

    def __call__(self, input: Settings, class_weights: Tensor | None = None) -> TrainedModel:
        """The model, calibrated if there is a validation part. `input` holds that stage's settings."""
        data = self.data
        with self.job.timed("classifier"):
            classifier = self._fit(class_weights)
            while changes := leader_decides(partial(classifier.revise, data.training_set())):
                say(f"Training again, with {' '.join(f'model.{k}={v}' for k, v in changes.items())}.")
                self.model = {**self.model, **changes}
                classifier = self._fit(class_weights)
        model = TrainedModel(classifier, data.classes, input, self.model, None, None, data.plan.window)
        if data.validation and is_leader():
            calibrated, self.scores = calibrate(model, data.validation)
            # The validation part is of the side that an adapted model has left.
            return model if self.training["adapt"] else calibrated
        return model

    def _module(self, weights: Tensor | None) -> ClassifierModule:
        optimizer, schedule = self.training.get("optimizer"), self.training.get("lr_scheduler")
        module = ClassifierModule(
            self.model, self.data.task, optimizer, schedule, weights, self.training["adapt"]
        )
        if self.earlier:
            self.earlier.load_into(module.network, self.data.classes)
            module.observed = True  # any scaling of the inputs is that which the weights were learnt with
        return module

    def _fit(self, class_weights: Tensor | None) -> Classifier:
        data, job = self.data, self.job
        torch.manual_seed(job.seed)
        if self._stepless:
            estimator: Any = build_model(self.model, data.task)
            if is_leader():
                estimator.fit(data.training_set(), class_weights, job.seed)
            return estimator
        module = self._module(class_weights)
        network, parts = module.network, [own for own in (data.train, data.validation) if own]
        data.batch_size = network.batch_size
        data.features = None if type(network).fixed is Network.fixed else network.fixed
        key = digest(
            *(self.earlier.model.classifier.state_dict().values() if self.earlier else ()),
            data.unlabelled if self.training["adapt"] else None,
            *(*data.generated.values(), *(tensor for own in parts for tensor in (own.inputs, own.labels))),
            [
                module.hparams,
                self.training,
                job.settings | job.arithmetic,
                job.seed,
                data.redrawn,
                data.replaced,
            ],
            code_digest(
                type(network), ClassifierModule, type(module.adaptation), [self.model, self.training]
            ),
        )
        self._entries.append(key)
        callbacks = [BestWeights(), *make_callbacks("callbacks", self.training.get("callbacks"))]
        with job.cache.entry(key) as entry:
            self.curves["classifier"] = job.fit(
                module, data, job.settings, "classifier", entry, callbacks, self.logger, bool(data.validation)
            )
        data.features = None
        return network.cpu()

    def log(self, metrics: Settings) -> None:
        """Gives the logger the final scores and, where no Trainer did, the settings."""
        if self.logger:
            if self._stepless:
                self.logger.log_hyperparams(dict(self.job.hyperparameters))
            scores = self.scores | {f"test_{key}": metrics.get(key) for key in SCORE_TITLES}
            step = int(max(self.curves.get("classifier", {}).get("step") or [0]))
            self.logger.log_metrics({key: own for key, own in scores.items() if own is not None}, step)
            self.logger.finalize("success")

    def forget(self) -> None:
        """The checkpoints are kept until the model is saved."""
        for key in self._entries:
            with self.job.cache.entry(key) as entry:
                forget_checkpoint(entry)
