"""Paper B's remedy for training that does not converge: add a convolution and train again."""

from dataclasses import replace

import torch
from torch import Tensor

from fd.components import build
from fd.models.base import Classifier, Examples
from fd.models.parallel_dcnn import ParallelDcnn
from fd.training.classifying import fit_classifier
from fd.training.console import say
from fd.training.examples import chunks
from fd.training.fitting import History
from fd.training.job import Job

CONVERGED = 0.95  # accuracy on the training examples
_JUDGES = 2000


def fit_deepening(
    classifier: Classifier,
    train: Examples,
    validation: Examples | None,
    class_weights: Tensor | None,
    job: Job,
) -> tuple[Classifier, History, Job]:
    """`fit_classifier`, repeated up to `model.max_depth`. The job that is returned has the final depth."""
    while True:
        history = fit_classifier(classifier, train, validation, class_weights, job)
        if not isinstance(classifier, ParallelDcnn) or classifier.depth >= classifier.max_depth:
            return classifier, history, job
        accuracy = _training_accuracy(classifier, train)
        if accuracy >= CONVERGED:
            return classifier, history, job
        settings = {**job.config["model"], "depth": classifier.depth + 1}
        say(f"Training accuracy is only {accuracy:.1%}: starting again with model.depth={settings['depth']}.")
        job = replace(job, config={**job.config, "model": settings})
        torch.manual_seed(job.seed)
        classifier = build(Classifier, settings, classifier.task)


@torch.no_grad()
def _training_accuracy(classifier: Classifier, train: Examples) -> float:
    judges = torch.arange(len(train)) % -(-len(train) // _JUDGES) == 0
    classifier.cpu().eval()
    hits = [classifier(chunk.inputs).argmax(dim=1) == chunk.labels for chunk in chunks(train, judges)]
    return torch.cat(hits).float().mean().item()
