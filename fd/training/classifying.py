"""Fits the classifier: a network through Lightning, an estimator by itself."""

from dataclasses import replace

import torch
from torch import Tensor

from fd.models.base import Classifier, Estimator, Examples
from fd.models.network import Network
from fd.training.cache import digest
from fd.training.classifier_module import SCORES, ClassifierModule
from fd.training.datamodule import Batches
from fd.training.examples import chunks, gather
from fd.training.fitting import History, fit
from fd.training.job import Job
from fd.training.ranks import is_leader


def fit_classifier(
    classifier: Classifier,
    train: Examples,
    validation: Examples | None,
    class_weights: Tensor | None,
    job: Job,
) -> History:
    """Returns the learning curves, which are empty for an estimator."""
    if isinstance(classifier, Estimator):
        if is_leader():
            classifier.fit(train, class_weights, job.seed)
        return {}
    assert isinstance(classifier, Network)
    steps = job.config["trainer"]["max_steps"]
    train, validation = _fixed(classifier, train, job), validation and _fixed(classifier, validation, job)
    key = digest(
        *(tensor for part in (train, validation) if part for tensor in (part.inputs, part.labels)),
        class_weights,
        [job.config["model"], steps, job.seed, job.arithmetic, str(classifier)],
    )
    torch.manual_seed(job.seed)
    classifier.pretrain(train.inputs)
    module = ClassifierModule(classifier, steps, class_weights)
    data = Batches(train, validation, steps, classifier.batch_size, job.seed)
    job.unfinished.append(key)
    with job.cache.entry(key) as entry:
        return fit(
            module, data, job.config, "classifier", entry, job.folder / "logs", SCORES if validation else ()
        )


def _fixed(network: Network, examples: Examples, job: Job) -> Examples:
    if type(network).fixed is Network.fixed:
        return examples
    return gather(
        (replace(chunk, inputs=network.fixed(chunk.inputs)) for chunk in chunks(examples)), job.scratch
    )
