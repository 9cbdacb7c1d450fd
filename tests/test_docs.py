import re

import pytest

from benchmarks.tables import filled, pages


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_quoted_figures_are_those_of_the_result_files(page):
    text = page.read_text(encoding="utf-8")
    assert filled(text) == text, "run: python -m benchmarks.tables"


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_a_changed_figure_is_noticed():
    text = "<!-- figure: bench_scarce default balanced_accuracy -->101<!-- end -->"
    assert "101" not in filled(text)
