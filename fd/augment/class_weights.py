"""Weights the loss so that every class counts alike."""

from torch import Tensor

from fd.augment.base import Remedy


class ClassWeights(Remedy):
    def class_weights(self) -> Tensor:
        return len(self.labels) / (self.classes * self.labels.bincount(minlength=self.classes).clamp_min(1))
