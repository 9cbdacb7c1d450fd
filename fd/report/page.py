"""Renders a template to one HTML file that needs no network and no other file."""

import base64
import io
import mimetypes
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from fd.evaluation.labels import percent
from fd.storage import write_text

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "legend.frameon": False,
    # Text stays text, so the browser draws it with fonts for scripts that matplotlib's own lacks.
    "svg.fonttype": "none",
    "svg.hashsalt": "fd",
}


@contextmanager
def figure_style() -> Iterator[None]:
    """The reports' look. Build figures inside it; it also works as a decorator."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing from")
        yield


def plain(text: object) -> str:
    """A user's text for a title, tick or legend, which matplotlib would otherwise read as a formula."""
    return str(text).replace("$", r"\$")


@figure_style()
def svg(figure: Figure) -> str:
    buffer = io.StringIO()
    figure.savefig(
        buffer, format="svg", dpi=130, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
    )
    return buffer.getvalue()


def embed(picture: Figure | Path) -> str:
    """A figure, or a PNG or SVG file, as the `src` of an `<img>`."""
    kind: str | None
    if isinstance(picture, Figure):
        kind, content = "image/svg+xml", svg(picture).encode()
    else:
        kind, content = mimetypes.guess_type(picture.name)[0], picture.read_bytes()
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def write_page(target: Path, template: str, **context: Any) -> None:
    """Fills in a file of `templates/`, escaping every value, with the filters `embed` and `percent`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fd.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(embed=embed, percent=percent)
    page = environment.get_template(template).render(context)
    write_text(target, page.encode(errors="replace").decode())  # a file's name need not be valid Unicode
