import base64
import warnings
from xml.etree import ElementTree

from matplotlib.figure import Figure

from fd.report.page import embed, figure_style, percent, plain


def test_a_users_text_stays_text_in_a_figure():
    name = r"内圈 $1 <b> \frac $2"
    with figure_style():
        figure = Figure()
        figure.subplots().set_title(plain(name))
    with warnings.catch_warnings(action="error"):
        kind, content = embed(figure).split(";base64,")
    assert kind == "data:image/svg+xml"
    assert name in ElementTree.fromstring(base64.b64decode(content)).itertext()


def test_a_png_file_is_embedded_unchanged(tmp_path):
    path = tmp_path / "picture.png"
    Figure(figsize=(1, 1)).savefig(path)
    assert base64.b64decode(embed(path).removeprefix("data:image/png;base64,")) == path.read_bytes()


def test_an_undefined_share_is_a_dash():
    assert [percent(0.1234), percent(1, 0), percent(None)] == ["12.3%", "100%", "–"]
