"""The picture files and report of `generate.py`."""

import re
from collections.abc import Mapping
from pathlib import Path

from matplotlib.image import imsave
from torch import Tensor

from fd.report import figures
from fd.report.page import write_page


def write_samples(
    folder: Path,
    real: Mapping[str, Tensor],
    generated: Mapping[str, Tensor],
    quality: Mapping[str, float | None],
) -> None:
    for index, (name, images) in enumerate(generated.items()):
        # A label is the user's text, and must not steer the path.
        own = folder / "images" / (name if re.fullmatch(r"\w[\w -]{0,60}", name) else f"class.{index}")
        own.mkdir(parents=True, exist_ok=True)
        for number, image in enumerate(images.numpy()):
            imsave(own / f"{number:04}.png", figures.flat_picture(image), cmap="gray", vmin=0, vmax=1)
    drawn = {
        "sheet": figures.image_sheet({"real": real, "generated": generated}, count=5),
        "tsne": figures.tsne(real, generated),
    }
    for name, figure in drawn.items():
        figures.save_png(figure, folder / f"{name}.png")
    write_page(folder / "report.html", "samples.html", figures=drawn, quality=quality)
