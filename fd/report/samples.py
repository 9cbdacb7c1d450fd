"""Generated images and signal: a few that a run keeps, and the files and report of `generate.py`."""

import json
import re
from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import imsave
from torch import Tensor

from fd.augment.takes import Played
from fd.evaluation.quality import Scores
from fd.report import figures
from fd.report.console import say, show_table
from fd.report.page import write_page
from fd.report.signal_sheet import signal_sheet
from fd.storage import atomic, write_csv, write_text

_KEPT = 8


def keep_samples(folder: Path, real: Mapping[str, Tensor], generated: Mapping[str, Tensor]) -> None:
    """A few real and generated images of each class, for a sweep's report."""
    count = min(_KEPT, *(len(side[name]) for side in (real, generated) for name in generated))
    shown, made = (np.stack([side[name][:count] for name in generated]) for side in (real, generated))
    with atomic(folder / "samples.npz") as draft:
        np.savez_compressed(draft, classes=list(generated), real=shown, generated=made)


def sample_figures(
    real: Mapping[str, Tensor], generated: Mapping[str, Tensor], played: Played
) -> dict[str, Figure]:
    drawn = {"tsne": figures.tsne(real, generated)}
    if next(iter(real.values())).ndim == 4:
        columns = {"real": real, "generated": generated} if generated else {"real": real}
        drawn["sheet"] = figures.image_sheet(columns, count=5 if generated else 10)
    return drawn | ({"signals": signal_sheet(played)} if played else {})


def _subfolder(name: str, index: int) -> str:
    """A label is the user's text, and must not steer the path."""
    return name if re.fullmatch(r"\w[\w -]{0,60}", name) else f"class.{index}"


def write_signals(folder: Path, played: Played) -> None:
    """WAV files in the recordings' own unit, with a manifest for `diagnose.py` and `data=folder`."""
    import soundfile

    rows = []
    with atomic(folder / "signals") as draft:
        for index, (name, pairs) in enumerate(played.items()):
            (draft / _subfolder(name, index)).mkdir(parents=True)
            for number, (_, own) in enumerate(pairs):
                path = f"{_subfolder(name, index)}/{number:04}.wav"
                soundfile.write(draft / path, own.samples.T, round(own.fs_hz), "FLOAT")
                orders = own.orders and " ".join(f"{order:.5g}" for order in astuple(own.orders))
                rows.append(
                    {
                        "path": path,
                        "label": name,
                        "fs": own.fs_hz,
                        "rpm": own.rpm,
                        "orders": orders,
                        "unit": own.unit,
                    }
                )
        write_csv(draft / "manifest.csv", rows)


def write_samples(
    folder: Path, real: Mapping[str, Tensor], generated: Mapping[str, Tensor], played: Played, quality: Scores
) -> None:
    with atomic(folder / "generated.npz") as draft:
        labels = np.repeat(list(generated), [len(images) for images in generated.values()])
        np.savez_compressed(draft, images=np.concatenate(list(generated.values())), labels=labels)
    drawn = sample_figures(real, generated, played)
    for index, (name, images) in enumerate(generated.items() if "sheet" in drawn else ()):
        own = folder / "images" / _subfolder(name, index)
        own.mkdir(parents=True, exist_ok=True)
        for number, image in enumerate(images.numpy()):
            imsave(own / f"{number:04}.png", figures.flat_picture(image), cmap="gray", vmin=0, vmax=1)
    for name, figure in drawn.items():
        figures.save_png(figure, folder / f"{name}.png")
    write_page(folder / "report.html", "samples.html", figures=drawn, quality=quality)
    write_text(folder / "quality.json", json.dumps(quality, indent=2) + "\n")
    shown = {key: "-" if value is None else f"{value:.4f}" for key, value in quality.items()}
    rows = ((key, own, shown.get(f"control_{key}", "")) for key, own in shown.items() if "control" not in key)
    show_table(("score", "value", "control"), rows)
    say(f"Results: {folder}")
