from datetime import UTC, datetime, timedelta, timezone

import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.queries import Queries
from grayzone.project.rates import Rates
from grayzone.store.readings.column import Column
from grayzone.subsets.subset import Subset

TIMES = [datetime(2026, 12, 20, 22, tzinfo=UTC) + timedelta(hours=7 * n, seconds=n) for n in range(60)]
SPELLINGS = {
    "iso": lambda time: time.astimezone(timezone(timedelta(hours=-8))).isoformat(),
    "naive": lambda time: f"{time:%Y-%m-%d %H:%M:%S}",
    "words": lambda time: f"{time:%d %b %Y %H:%M}",
    "seconds": lambda time: str(int(time.timestamp())),
    "decimal": lambda time: str(time.timestamp() + 0.25),
    "milliseconds": lambda time: str(int(time.timestamp()) * 1000),
    "nanoseconds": lambda time: str(int(time.timestamp()) * 10**9),
}
FORMATS = {"hour": "%Y-%m-%dT%H", "day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("period", FORMATS)
def test_periods_are_named_in_utc(spelling, period):
    column = Column.of("created", ["", *map(SPELLINGS[spelling], reversed(TIMES))])
    names = [time.strftime(FORMATS[period]) for time in TIMES]
    assert column.holds_times
    assert column.by_period(period).names() == ["no time", *reversed(names)]
    assert column.by_period(period).groups[1] == [*dict.fromkeys(names), "no time"]


def test_a_column_may_mix_spellings_and_hold_bad_dates():
    column = Column.of("created", ["2026-11-23", "1795392000", "2026-02-30", "2026-11-30", "0"])
    assert column.by_period("week").names() == ["2026-W48", "2026-W48", "no time", "2026-W49", "no time"]


def test_dates_that_could_be_either_are_refused():
    with pytest.raises(GrayzoneError, match="day or the month first"):
        Column.of("created", ["03/04/2026", "05/06/2026"]).by_period("week")


@pytest.fixture(params=["iso", "seconds"])
def logs(request, tmp_path, write_csv):
    cells = [*map(SPELLINGS[request.param], TIMES), ""]
    rows = [
        {"response": f"Reply {n}", "model": "ab"[n % 2], "created": cell, "user_id": 1_700_000_000 + n}
        for n, cell in enumerate(cells)
    ]
    with Project.create(tmp_path / "p.grayzone", [write_csv(rows)], question="yes/no: Ok?") as p:
        for row in range(len(rows)):
            p.label(row, "yes" if row < 25 else "no")
        yield p


def test_periods_are_groups(logs):
    rates = logs.rates("Created:Week").query("label == 'yes'")
    assert list(rates.group) == ["2026-W51", "2026-W52", "2026-W53", "2027-W01", "no time"]
    assert (list(rates.n), list(rates.rate)) == ([1, 24, 24, 11, 1], [1, 1, 0, 0, 0])
    assert logs.rates(["model", "created:month"]).group[0] == "a / 2026-12"
    assert logs.ranking("created:month", of="yes").group[0] == "2026-12"
    assert logs.difference("created:week", "2026-W52", "2026-W53").difference[0] == -1
    assert logs.comparison("created:week", "2026-W52", "2026-W53").sizes == (24, 24)
    assert Rates.of(logs).time_columns() == ["created"]


def test_queries_take_dates_and_periods(logs):
    assert len(logs.find("created:2026-W52")) == 24
    assert len(logs.find("created:>=2027-01-04")) == 11
    for periods in (["2026-W52"], ["no time"], ["2026-W51", "no time"]):
        subset = Queries.of(logs).narrowed(Subset.of(logs.responses, None), "created:week", periods)
        assert len(subset) and list(logs.find(subset.query)) == subset.mask.nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("by", "words"), [("created", "created:week"), ("created:year", "hour, day"), ("model:week", "no times")]
)
def test_what_gives_no_periods_is_refused(logs, by, words):
    with pytest.raises(GrayzoneError, match=words):
        logs.rates(by)
