"""A sweep's table is read again for a plot, perhaps after a spreadsheet has saved it."""

import random

import pytest
from mutations import ROUNDS, mutated

from entworld.content import ContentError
from entworld.tools.experiments.intervals import estimates, varied_columns
from entworld.tools.experiments.tables import read_table

CSV = "run,guests,seed,finish_seconds\n0,5,1,10\n1,5,2,14\n2,9,1,\n"
JSONL = "".join(
    f'{{"run": {run}, "guests": {guests}, "seed": 1, "finish_seconds": {seconds}}}\n'
    for run, guests, seconds in [(0, 5, 10), (1, 5, 14), (2, 9, "null")]
)


def means(path, data):
    path.write_bytes(data)
    rows = read_table(path)
    return [(*each.group, each.mean) for each in estimates(rows, "finish_seconds", varied_columns(rows))]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("t.csv", CSV.replace(",", separator)) for separator in (",", ";", "\t", ", ")),
        ("t.csv", CSV.replace("\n", "\r\n,,,\r\n  \r\n")),
        ("t.jsonl", JSONL),
        ("t.jsonl", JSONL.replace("null", "NaN")),
    ],
)
def test_the_same_table_in_another_form(tmp_path, name, text):
    assert means(tmp_path / name, text.encode()) == [(5, 12), (9, None)]


def test_moved_columns_are_not_taken_for_varied_values(tmp_path):
    with pytest.raises(ContentError, match="between `run` and `seed`"):
        means(tmp_path / "t.csv", b"finish_seconds,seed,guests,run\n10,1,5,0\n")


@pytest.mark.parametrize(("name", "text"), [("t.csv", CSV), ("t.jsonl", JSONL)], ids=["csv", "jsonl"])
def test_a_damaged_table_is_read_or_gives_a_plain_error(tmp_path, name, text):
    dice, outcomes = random.Random(name), set()
    for _ in range(ROUNDS):
        try:
            means(tmp_path / name, mutated(text, dice))
            outcomes.add("success")
        except ContentError:
            outcomes.add("error")
    assert outcomes == {"success", "error"}
