import csv
import re

import pytest

from benchmarks.tables import RESULTS, ROOT, filled, pages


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


def test_the_ddpms_error_ratios_follow_from_its_result_file():
    with (RESULTS / "bench_ddpm.csv").open() as file:
        errors = {row["case"]: 1 - float(row["balanced_accuracy"]) for row in csv.DictReader(file)}
    for image in ("stft", "sdp"):
        cheap = min(
            errors[f"{image}_{name}"] for name in ("none", "oversample", "class_weights", "smote", "jitter")
        )
        ratio = f"{errors[f'{image}_ddpm_taught'] / cheap:.2f} ({image.upper()})"
        assert ratio in (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
