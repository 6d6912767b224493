"""Each column has one reading."""

from datetime import datetime

import numpy as np
import pytest

from grayzone import GrayzoneError
from grayzone.store.readings.column import Column
from grayzone.store.readings.reading import Reading

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["4", "4.0", " 5 ", "−1", "1e3"], [4, 4, 5, -1, 1000]),
        (["1", "NaN", "NA", "None", "null", "<NA>", "NaT", "#N/A", "none", ""], [1, *[NAN] * 9]),
        (["0,5", "1,250", "0.9"], [0.5, 1.25, 0.9]),
        (["1,250", "12,500.5", "7"], [1250, 12500.5, 7]),
        (["1,250", "1,250,000"], [1250, 1250000]),
        (["1.250", "1.250,5", "1 000"], [1250, 1250.5, 1000]),
        (["1.250", "0.5"], [1.25, 0.5]),
        (["4/5", "2 out of 5", "3", "[[1]]", "5 stars"], [4, 2, 3, 1, 5]),
        (["4/5", "6/20", "7%"], [0.8, 0.3, 0.07]),
        (["0.9", "10%", "1"], [0.9, 0.1, 1]),
        (["85", "10 %", "0"], [85, 10, 0]),
        (["[1,0]", "[0, 1]", "[-1]", "[]", '[{"rating": 4}]'], [0.5, 0.5, -1, NAN, 4]),
        (["TRUE", "no", "1", "0.0"], [1, 0, 1, 0]),
        (["0.5", "0.7", "ERROR"], [0.5, 0.7, NAN]),
    ],
)
def test_numbers(cells, numbers):
    column = Column.of("x", cells).checked()
    np.testing.assert_array_equal(column.numbers[column.text_of_row], numbers)
    assert Reading.from_json(column.reading.to_json()) == column.reading


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1,250", "7"], "decimals or thousands"),
        (["1.250", "0,5"], "decimals or thousands"),
        (["4/5", "6/20", "3"], "one scale"),
        (["4/5", "9"], "one scale"),
        (["10%", "1"], "one scale"),
        (["03/04/2026", "05/04/2026"], "day or the month"),
        (["13/04/2026", "04/13/2026", "03/04/2026"], "day or the month"),
    ],
)
def test_what_is_ambiguous_stays_text(cells, cause):
    column = Column.of("x", cells)
    assert column.kind == "text"
    with pytest.raises(GrayzoneError, match=cause):
        column.checked()


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-04-02T23:30:00-07:00"],
        ["2026-04-03T06:30:00.000Z"],
        ["2026-04-03 12:00:00+0530"],
        ["2026/04/03 06:30:00 UTC"],
        ["03/04/2026 6:30", "25/04/2026"],
        ["4/3/26 6:30 AM", "4/25/26"],
        ["03.04.2026 06:30"],
        ["Fri, 03 Apr 2026 06:30:00 GMT"],
        ["April 3, 2026 at 6:30 am"],
    ],
)
def test_times(cells):
    column = Column.of("x", [*cells, "NaT"])
    assert (column.kind, column.times[0].item()) == ("time", datetime(2026, 4, 3, 6, 30))


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["10", "4.0", "2", "4", "nan", ""], ["", "2", "4", "10"]),
        (["7", "007", "10"], ["007", "7", "10"]),
        (["3.10", "3.9", "3.1"], ["3.1", "3.9", "3.10"]),
        (["0.5", "0.50", "0.10"], ["0.10", "0.5"]),
        (["12345678901234567", "12345678901234568"], ["12345678901234567", "12345678901234568"]),
        (["yes", "False", "1", "no"], ["False", "yes"]),
        (["run 10", "run 2"], ["run 2", "run 10"]),
        (
            ["2026-04-26T23:30:00-07:00", "2026-04-27T01:00Z"],
            ["2026-04-27T01:00Z", "2026-04-26T23:30:00-07:00"],
        ),
        (['["a"]', "['b', 'a']", '["a","b"]', "[]"], ["", "a", "['b', 'a']"]),
        (["good", "None", "NA", "null"], ["", "good"]),
        (["mild", "none", "NaN"], ["", "mild", "none"]),
        (["Mild", "None"], ["Mild", "None"]),
        (["EU", "NA", "N/A"], ["", "EU", "NA"]),
    ],
)
def test_groups_are_in_order_of_value(cells, names):
    assert Column.of("x", cells).groups[1] == names


def test_a_rare_cell_in_a_long_column_counts():
    cells = [str(n) for n in range(5000)]
    assert Column.of("x", [*cells, "007"]).kind == "text"
    assert Column.of("x", [*cells, "0,5"]).numbers[-1] == 0.5


def test_added_cells_never_change_a_clear_value():
    pool = [
        "1",
        "0",
        "4.0",
        "0.5",
        "1,250",
        "0,5",
        "1.250",
        "4/5",
        "6/20",
        "10%",
        "yes",
        "none",
        "None",
        "Mild",
    ]
    pool += ["", "NaN", "007", "03/04/2026", "25/04/2026", "04/25/2026", "[1,0]", '["a"]', "1,000.5", "inf"]
    random = np.random.default_rng(0)
    for _ in range(1500):
        earlier, added = (random.choice(pool, random.integers(1, 4)).tolist() for _ in range(2))
        before = Reading.of(earlier)
        after = before.extended(added, earlier.copy, "x")
        assert all(before.is_ambiguous(cell) or before.values(cell) == after.values(cell) for cell in earlier)
        assert Column.of("x", earlier + added, after).groups[1]
