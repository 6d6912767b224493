import json
from datetime import UTC, datetime, timedelta, timezone

import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.queries import Queries
from grayzone.project.rates import Rates
from grayzone.store.readings.column import Column
from grayzone.subsets.subset import Subset

TIMES = [datetime(2026, 12, 20, 22, tzinfo=UTC) + timedelta(hours=7 * n, seconds=n) for n in range(60)]
SPELLINGS = {
    "iso": lambda time: time.astimezone(timezone(timedelta(hours=-8))).isoformat(),
    "naive": lambda time: f"{time:%Y-%m-%d %H:%M:%S}",
    "utc": lambda time: f"{time:%Y-%m-%d %H:%M:%S.%f} UTC",
    "offset": lambda time: f"{time + timedelta(hours=2):%Y-%m-%d %H:%M:%S}+02",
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


@pytest.fixture
def weeks(tmp_path, write_csv):
    """Return a maker of projects with 80 rows a week. It takes each row's answer by week."""
    projects = []

    def make(question, answer, count=5, **roles):
        rows = [
            {
                "prompt": f"Prompt {week} {n}",
                "response": f"Reply {week} {n}",
                "rival": f"Other {week} {n}",
                "model": "xy"[n % 2],
                "opponent": "yx"[n % 2],
                "answer": answer(week, n),
                "created": datetime(2026, 11, 2, 9, 0, n % 60) + timedelta(weeks=week),
            }
            for week in range(count)
            for n in range(80)
        ]
        path = tmp_path / f"{len(projects)}.grayzone"
        projects.append(Project.create(path, [write_csv(rows)], question=question, labels="answer", **roles))
        return projects[-1]

    yield make
    for each in projects:
        each.close()


def yes_in(*counts):
    return lambda week, n: "" if counts[week] is None else "yes" if n < counts[week] else "no"


@pytest.mark.parametrize(
    ("counts", "status", "words"),
    [
        (
            (16, 18, 14, 16, 48),
            "changed",
            "“yes” rose to 60.0% in 2026-W49, from 20.0% in the 4 audited weeks",
        ),
        ((16, 18, 14, 34, 34), "changed", "rose to 42.5% in 2026-W48 and 2026-W49, from 20.0%"),
        ((16, 18, 14, 80, 16), "unchanged", "2026-W49 does not clearly differ"),
        ((16, None, 14, 16, 24), "unchanged", "from the 3 audited weeks before, though a change of under"),
        ((16, 18, 14, 80, None), "unaudited", "2026-W49 is not audited enough"),
        ((None, None, None, None, 16), "no baseline", "No week before 2026-W49 is audited"),
    ],
)
def test_the_last_week_is_set_against_those_before(weeks, counts, status, words):
    trend = weeks("yes/no: Ok?", yes_in(*counts)).report(by="created:week").trend
    assert (trend.status, words in trend.sentence) == (status, True), trend.sentence
    assert "too" not in trend.sentence
    assert trend.unaudited == [f"2026-W{45 + at}" for at, count in enumerate(counts) if count is None]


PAIRS = {"response": ["response", "rival"], "models": ["model", "opponent"]}


@pytest.mark.parametrize(
    ("question", "answer", "roles", "words"),
    [
        ("scale 1-5: Good?", lambda week, n: 2 + n % 3 // 2 + (week == 2), {}, "mean rating rose to 3.3"),
        ("tags: Faults?", lambda week, n: ["long", "long;rude"][week == 2 or n < 9], {}, "“rude” rose"),
        ("pair: Better?", lambda week, n: "AB"[n % 2 * (week == 2)], PAIRS, "x against y rose to 100.0%"),
    ],
)
def test_every_kind_has_a_trend(weeks, tmp_path, capsys, question, answer, roles, words):
    trend = weeks(question, answer, 3, **roles).report(page := tmp_path / "r.html", by="created:week").trend
    assert "<polyline" in page.read_text("utf-8")
    assert main(["report", str(tmp_path / "0.grayzone"), "--by", "created:week", "--fail-on-change"]) == 3
    assert trend.sentence in capsys.readouterr().out
    assert len(trend.changes) == 1 and words in trend.sentence, trend.sentence


def test_a_trend_names_the_classes_that_it_speaks_of(weeks):
    p = weeks("Which?", lambda week, n: "steady" if n < 20 else ["old", "new"][week == 2 or n < 30], 3)
    trend = p.report(by="created:week").trend
    assert "“new” rose" in trend.sentence and "“old” fell" in trend.sentence
    assert "weeks before in the rate of “steady”, though" in trend.only(["steady"]).sentence


def test_a_first_week_is_not_told_to_audit_those_before(weeks, tmp_path, capsys):
    weeks("yes/no: Ok?", yes_in(16), 1)
    assert main(["report", str(tmp_path / "0.grayzone"), "--by", "created:week", "--fail-on-change"]) == 1
    assert capsys.readouterr().err.endswith("No row is from before 2026-W45, so it cannot be compared.\n")


def test_figures_with_an_unaudited_group_are_not_called_corrected(weeks):
    p = weeks("yes/no: Ok?", lambda week, n: "")
    for row in p.auditing(rows=p.find("-created:2026-W49"), most=60, seed=0):
        p.label(row, ["yes", "no"][row % 2])
    assert p.report(by="created:week").caveat.startswith("Only partly corrected")
    assert p.report(by="model").caveat.startswith("Corrected")


def test_a_few_labels_cannot_pass_a_week(weeks):
    p = weeks("yes/no: Ok?", lambda week, n: ["yes", "no"][(week + n) % 2] * (week < 2), 3)
    for most, status in ((6, "unaudited"), (40, "unchanged")):
        for row in p.auditing(rows=p.find("created:2026-W47"), most=most, margin=0.01, seed=0):
            p.label(row, ["yes", "no"][row % 2])
        assert p.report(by="created:week").trend.status == status


def test_each_model_has_a_line(weeks):
    p = weeks("yes/no: Ok?", lambda week, n: "yes" if n < 16 or (week == 2 and n % 2) else "no", 3)
    trend = p.report(by=["model", "created:week"]).trend
    assert [x.figure.estimate for x in trend.changes[0].points] == pytest.approx([0.2, 0.2, 1])
    assert {line.series for line in trend.changes} == {"y"}
    assert p.report(by="model").trend is None


@pytest.mark.parametrize(
    ("counts", "by", "gate", "status", "words"),
    [
        ((16, 16, 60), "created:week", [], 3, "Failed: The rate of “yes” rose"),
        ((16, 16, 60), "created:week", ["no"], 3, "Failed: The rate of “no” fell"),
        ((16, 16, 20), "created:week", [], 0, "Passed: 2026-W47 does not"),
        ((16, 16, None), "created:week", [], 1, "Undecided: 2026-W47 is not audited"),
        ((None, None, 16), "created:week", [], 1, "Undecided: No week before"),
        ((16, 16, 20), "created:week", ["maybe"], 1, "no figure 'maybe'"),
        ((16, 16, 20), "model", [], 1, "--by created:week"),
    ],
)
def test_a_change_sets_the_exit_status(weeks, tmp_path, capsys, counts, by, gate, status, words):
    weeks("yes/no: Ok?", yes_in(*counts), 3)
    assert (
        main(["report", str(tmp_path / "0.grayzone"), "--by", by, "--json", "--fail-on-change", *gate])
        == status
    )
    out, err = capsys.readouterr()
    assert words in err
    assert ("trend" in json.loads(out)) == (by != "model")


def test_the_page_draws_the_line_and_breaks_it_where_no_audit_is(weeks, tmp_path):
    path = tmp_path / "report.html"
    summary = weeks("yes/no: Ok?", yes_in(16, 16, None, 16, 60)).report(path, by="created:week")
    page = path.read_text("utf-8")
    assert f'"conclusion">{summary.trend.sentence}<' in page
    assert (page.count("<polyline"), page.count('class="band"'), page.count('fill="#8882"')) == (2, 2, 1)
