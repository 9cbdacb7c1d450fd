"""ADASYN: SMOTE that favours inputs whose neighbours belong to other classes."""

import numpy as np
from imblearn.over_sampling import ADASYN

from fd.augment.smote import Smote


class Adasyn(Smote):
    def resample(
        self, vectors: np.ndarray, labels: np.ndarray, target: dict[int, int], neighbours: int, seed: int
    ) -> np.ndarray:
        sampler = ADASYN(sampling_strategy=target, n_neighbors=neighbours, random_state=seed)
        try:
            return sampler.fit_resample(vectors, labels)[0]
        except RuntimeError, ValueError:
            # No input has a neighbour of another class, or every share rounds to zero. None is then
            # harder than another, and equal weights make ADASYN the same as SMOTE.
            return super().resample(vectors, labels, target, neighbours, seed)
