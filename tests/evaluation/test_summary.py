import csv
from pathlib import Path

import pytest

from fd.evaluation.summary import Outcome, cell, summarise, table
from fd.storage import write_csv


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
