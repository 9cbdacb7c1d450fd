"""White noise at a stated signal-to-noise ratio."""

import numpy as np


def add_noise(windows: np.ndarray, snr_db: float | np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Adds noise to windows, at one ratio or one per window, against the power of each window's channel."""
    level = (windows.std(axis=-1).T * 10 ** (-np.asarray(snr_db) / 20)).T
    return windows + level[..., None].astype(np.float32) * rng.standard_normal(windows.shape, np.float32)
