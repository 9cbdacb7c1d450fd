"""How like the real images the generated ones are. All images are `(count, channels, height, width)`."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from scipy.stats import entropy
from torch import Tensor
from torch.nn import functional
from torchmetrics.functional.image import structural_similarity_index_measure

from fd.augment.mean_noise import mean_plus_noise
from fd.thinning import evenly

Images = Mapping[str, Tensor]  # by class
Scores = dict[str, float | None]
_SAMPLE = 200  # images of a class that stand for it
_PAIRS = 10  # images of each side for SSIM, as in the SDP paper


def correlation(first: Tensor, second: Tensor) -> float:
    """The mean Pearson correlation over all pairs of one image from each side."""
    flat = (images.flatten(1).float() for images in (first, second))
    left, right = (functional.normalize(rows - rows.mean(dim=1, keepdim=True)).mean(dim=0) for rows in flat)
    return float(left @ right)


def ssim(first: Tensor, second: Tensor) -> float:
    """The mean structural similarity over all pairs of ten images from each side."""
    first, second = first[:_PAIRS], second[:_PAIRS]
    left, right = first.repeat_interleave(len(second), dim=0), second.repeat(len(first), 1, 1, 1)
    side = min(7, min(first.shape[2:]) // 2 * 2 - 1)
    score = structural_similarity_index_measure(
        left, right, gaussian_kernel=False, kernel_size=side, data_range=1.0
    )
    assert isinstance(score, Tensor)
    return float(score)


def kl_divergence(real: Tensor, generated: Tensor) -> float:
    """Of the generated grey-level histogram from the real one, in nats."""
    return float(entropy(*(images.histc(64, 0, 1).double().numpy() + 1 for images in (real, generated))))


def mmd(first: Tensor, second: Tensor) -> float | None:
    """Unbiased squared maximum mean discrepancy, with a Gaussian kernel as wide as the median distance."""
    count = len(first)
    if min(count, len(second)) < 2:
        return None
    rows = torch.cat([first, second]).flatten(1).double()
    squares = torch.cdist(rows, rows).square()
    kernel = (-squares / squares.median().clamp_min(1e-12)).exp().fill_diagonal_(torch.nan)
    within = kernel[:count, :count].nanmean() + kernel[count:, count:].nanmean()
    return float(within - 2 * kernel[:count, count:].mean())


def nearest_distance(images: Tensor, training: Tensor) -> float:
    """The mean RMS pixel distance to the nearest training image; near zero for copies."""
    distances = torch.cdist(images.flatten(1), training.flatten(1))
    return float(distances.amin(dim=1).mean()) / images[0].numel() ** 0.5


def transfer_accuracy(train: Images, test: Images) -> float | None:
    """Balanced accuracy on `test` of a logistic regression fitted to `train`."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import recall_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if len(train) < 2:
        return None
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, class_weight="balanced", max_iter=300))
    vectors, labels = coarse_vectors(test)
    predicted = model.fit(*coarse_vectors(train)).predict(vectors)
    return float(recall_score(labels, predicted, labels=list(test), average="macro"))


def coarse_vectors(images: Images) -> tuple[np.ndarray, np.ndarray]:
    """Each input flattened, an image after averaging down to 16 x 16, and its class."""
    vectors = torch.cat(list(images.values()))
    if vectors.ndim == 4:
        vectors = functional.adaptive_avg_pool2d(vectors, 16)
    return vectors.flatten(1).numpy(), np.repeat(list(images), [len(members) for members in images.values()])


def told_apart(real: np.ndarray, generated: np.ndarray) -> float | None:
    """How often a forest tells these feature vectors apart, on some that it has not seen: 0.5 is a guess.

    Neighbouring real windows overlap, so the rows are dealt to the two folds in long runs.
    """
    from sklearn.ensemble import ExtraTreesClassifier

    if (count := min(len(real), len(generated))) < 8:
        return None
    rows = np.concatenate(
        [side[np.linspace(0, len(side) - 1, count).astype(int)] for side in (real, generated)]
    )
    made, fold = np.repeat([False, True], count), np.tile(np.arange(count) * 8 // count % 2 == 0, 2)
    forest = ExtraTreesClassifier(40, random_state=0)
    return float(
        np.mean([forest.fit(rows[own], made[own]).score(rows[~own], made[~own]) for own in (fold, ~fold)])
    )


def texture(images: Tensor) -> np.ndarray:
    """Each region's brightness and sharpness, and the grey levels' quantiles."""
    slopes = images.diff(dim=2)[..., 1:].square() + images.diff(dim=3)[:, :, 1:].square()
    regions = [functional.adaptive_avg_pool2d(own, 8).flatten(1) for own in (images, slopes)]
    levels = np.sort(images.flatten(1).numpy())[:, :: max(1, images[0].numel() // 16)]
    return np.concatenate([regions[0], (regions[1] + 1e-4).log(), levels], axis=1)


def image_quality(generated: Images, training: Images, held_out: Images) -> Scores:
    """Each score's mean over the generated classes, and as `control_...` that of class means plus noise."""
    rng, thinned = (
        torch.Generator().manual_seed(0),
        {name: evenly(own, _SAMPLE) for name, own in training.items()},
    )
    generated = {name: images[:_SAMPLE] for name, images in generated.items()}
    control = {name: mean_plus_noise(training[name], len(own), rng) for name, own in generated.items()}
    ours, theirs = (
        mean_scores([_scores(images, training[name], thinned[name]) for name, images in side.items()])
        | {"train_on_generated": transfer_accuracy(thinned | side, held_out)}
        for side in (generated, control)
    )
    unseen = [nearest_distance(held_out[name], training[name]) for name in generated if name in held_out]
    return with_control(ours, theirs) | {
        "nearest_held_out": float(np.mean(unseen)) if unseen else None,
        "train_on_real": transfer_accuracy(thinned, held_out),
    }


def _scores(images: Tensor, real: Tensor, sample: Tensor) -> Scores:
    return {
        "real_vs_generated": told_apart(texture(sample), texture(images)) if images.shape[2] > 1 else None,
        "mmd": mmd(images, sample),
        "kl": kl_divergence(sample, images),
        "nearest_generated": nearest_distance(images, real),
        "ssim": ssim(images, real[:: max(1, len(real) // _PAIRS)]),
        "correlation": correlation(images, sample),
    }


def mean_scores(rows: Sequence[Scores]) -> Scores:
    columns = {key: [value for row in rows if (value := row[key]) is not None] for key in rows[0]}
    return {key: float(np.mean(values)) if values else None for key, values in columns.items()}


def with_control(scores: Scores, control: Scores) -> Scores:
    return scores | {f"control_{key}": value for key, value in control.items()}
