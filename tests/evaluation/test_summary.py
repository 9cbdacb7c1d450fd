import csv
from pathlib import Path

import numpy as np
import pytest

from fd.evaluation.predictions import write_predictions
from fd.evaluation.summary import Outcome, cell, summarise, table
from fd.report.tables import latex, markdown
from fd.storage import write_csv
from tests.evaluation.test_uncertainty import run


def outcome(accuracy, split="bearing", **overrides):
    metrics = {
        "data": "fan",
        "simulated": True,
        "split": split,
        "accuracy": accuracy,
        "seconds": {"classifier": 2},
    }
    metrics |= dict.fromkeys(("right", "wrong", "missed", "false_alarms", "healthy"), 0)
    return Outcome(Path(), overrides, None if accuracy is None else metrics)


def test_seeds_are_averaged_and_failures_counted():
    outcomes = [outcome(score, ratio="0", seed=seed, same="x") for seed, score in enumerate((0.8, 0.9, None))]
    first, second = summarise([*outcomes, outcome(1.0, "random_windows", ratio="1", seed=0, same="x")])
    assert (first["ratio"], first["runs"], first["failed"], "same" in first) == ("0", 2, 1, False)
    assert first["accuracy_std"] == pytest.approx(0.0707, abs=1e-4)
    assert (cell(first, "accuracy"), cell(second, "accuracy")) == ("85.0 ± 7.1", "100.0")
    assert (second["split_used"], second["dataset"]) == ("random_windows (leaky)", "fan (simulated)")


def test_text_is_no_formula_in_the_csv(tmp_path):
    write_csv(tmp_path / "summary.csv", [{"a": "=1+1", "b": "-4", "c": "轴承, 1"}])
    assert list(csv.reader((tmp_path / "summary.csv").open(encoding="utf-8")))[1] == [
        "'=1+1",
        "-4",
        "轴承, 1",
    ]


def test_cases_are_laid_out_against_the_other_keys_with_their_mean():
    rows = [
        {
            "case": case,
            "input": input,
            "runs": 1,
            "split_used": "time",
            "accuracy": score,
            "accuracy_std": None,
        }
        for case, input, score in [("a", "sdp", 0.5), ("a", "raw", 1.0), ("b", "sdp", 0.25)]
    ]
    assert table(rows, ["case", "input"], ["accuracy"], True, []) == [
        ["accuracy, split time", "sdp", "raw", "mean"],
        ["a", "50.0", "100.0", "75.0"],
        ["b", "25.0", "-", "-"],
    ]


def scored(folder, skills, validation, **overrides):
    folder.mkdir()
    write_predictions(folder, run(skills))
    metrics = outcome(1.0).metrics | {"balanced_accuracy": np.mean(skills)}
    return Outcome(folder, overrides, metrics | {"validation_balanced_accuracy": validation})


def test_validation_chooses_the_best_row_and_the_first_is_the_reference(tmp_path):
    given = {"a": ([0] * 6, 0.5), "b": ([1] * 6, 0.6), "c": ([0, 1] * 3, 0.9), "other": ([1] * 3, 1.0)}
    rows = summarise([scored(tmp_path / name, *own, model=name) for name, own in given.items()])
    assert [row["best"] for row in rows] == [None, None, "yes", None]
    assert [row["p_value"] for row in rows] == [None, pytest.approx(1 / 32), pytest.approx(0.25), None]
    assert rows[2]["balanced_accuracy_ci_low"] < 0.5 < rows[2]["balanced_accuracy_ci_high"]
    header, _, second, *_ = table(rows, ["model"], ["balanced_accuracy"], False, [])
    shown = dict(zip(header, second, strict=True))
    assert (shown["95% interval"], shown["p"]) == ("100.0 to 100.0", "0.031")
    assert shown["validation balanced accuracy"] == "60.0"


def test_without_validation_no_row_is_best(tmp_path):
    rows = summarise([scored(tmp_path / str(n), [n] * 6, None, model=str(n)) for n in range(2)])
    assert [(row["best"], row["validation_balanced_accuracy"]) for row in rows] == [(None, None)] * 2


def test_text_stays_text_in_markdown_and_latex():
    cells = [["a|b", "95%"], ["[<b>_x_ & $1", "2 ± 1"]]
    assert markdown(cells) == "| a\\|b | 95% |\n| --- | --- |\n| \\[\\<b>\\_x\\_ \\& \\$1 | 2 ± 1 |\n"
    assert latex(cells).splitlines()[2:5:2] == [
        r"a\textbar{}b & 95\% \\",
        r"{[}\textless{}b\textgreater{}\_x\_ \& \$1 & 2 $\pm$ 1 \\",
    ]
