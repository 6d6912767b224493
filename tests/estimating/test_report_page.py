"""The page that a reviewer reads."""

import hashlib
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from grayzone import Project
from grayzone.estimating.chart import Chart, Dot
from grayzone.estimating.ranking_words import conclusion
from grayzone.estimating.units import PERCENT, POINTS, Unit
from grayzone.stats.intervals import Estimate


@pytest.fixture
def page(tmp_path):
    def write(project, **options):
        project.report(tmp_path / "r.html", **options)
        return BeautifulSoup((tmp_path / "r.html").read_text("utf-8"), "html.parser")

    return write


@pytest.fixture
def counted(tmp_path):
    """Three LLMs with ten labeled rows each, of which 1, 4 and 1 are bad."""
    rows = [
        {
            "model": name,
            "kind": "xy"[at % 2],
            "response": f"{name} said {at}",
            "is": ("good", "bad")[at < bad],
        }
        for name, bad in (("a", 1), ("b", 4), ("c", 1))
        for at in range(10)
    ]
    with Project.create(tmp_path / "c.grayzone", pd.DataFrame(rows), labels="is") as project:
        yield project


def words(element):
    return " ".join(element.text.split())


def lines(soup):
    return [[each.text for each in line.select("text")] for line in soup.figure.select(".line")]


def test_it_opens_with_the_ranking_in_a_sentence_and_a_chart(counted, page):
    soup = page(counted, by="model")
    assert soup.select_one(".conclusion").text == (
        "The rate of “bad” is highest for b at 40.0%; it is lowest for c at 10.0%, tied with a."
    )
    assert lines(soup) == [["b", "40.0%", "1"], ["a", "10.0%", "2 to 3"], ["c", "10.0%", "2 to 3"]]
    assert not soup.figure.find_previous("h2")
    assert "“good” is highest for a" in page(counted, by="model", together=["good"]).text
    assert [x.text for x in page(counted, by=["model", "kind"]).select(".heading")] == ["x", "y"]
    assert "80.0% are “good” and 20.0% are “bad”" in page(counted).select_one(".conclusion").text
    counted.rename_question("Is it good?")
    assert "“good” is highest for a" in page(counted, by="model").text


@pytest.mark.parametrize("by", ["model", ["model", "kind"]])
def test_a_ranking_has_the_sentence_that_its_report_opens_with(counted, page, by):
    said = counted.ranking(by, of="bad").attrs["conclusion"]
    assert page(counted, by=by).select_one(".conclusion").text == said


def test_two_groups_open_with_their_difference_and_nothing_is_said_twice(project, answer, page):
    answer(project, range(10))
    answer(project, project.audit(30, by="model", seed=0))
    soup, comparison = page(project, by="model"), project.comparison("model", "alpha", "beta")
    assert soup.select_one(".conclusion").text == comparison.conclusion
    assert {name: figure for name, figure, _ in lines(soup)} == {
        line.change.label: line.change.words() for line in comparison.lines
    }
    for once in (comparison.conclusion, "by 30 audit labels", "drawn at random in 1 round."):
        assert words(soup).count(once) == 1
    assert "±" not in soup.text and project.report().advice not in soup.text


def test_what_is_not_measured_gets_no_conclusion_interval_or_rank(project, answer, page):
    answer(project, range(10))
    for by in (None, "truth"):
        soup = page(project, by=by)
        assert re.match(
            "No rate can be concluded|.* so there is no ranking", soup.select_one(".conclusion").text
        )
        assert all(figure.endswith("% uncorrected") and not rank for _, figure, rank in lines(soup))
        assert not soup.select(".line line")


@pytest.mark.parametrize(
    ("ranks", "measured", "said"),
    [
        (
            [(1, 1), (2, 2), (3, 3)],
            3,
            "is highest for a at 4.00 (3.75 to 4.25); it is lowest for c at 2.00 (",
        ),
        ([(1, 2), (1, 2), (3, 3)], 3, "for a at 4.00 (3.75 to 4.25), too close to tell from b; it is lowest"),
        ([(1, 3), (1, 3), (1, 3)], 3, "No group is shown to be above another in the mean rating"),
        ([(1, 3), (1, 3), (1, 3)], 2, "In the 2 of 3 groups that were measured, the mean rating runs from 3"),
        ([(1, 3), (1, 3), (1, 3)], 1, "for a, and is not measured in any other group"),
    ],
)
def test_a_conclusion_claims_only_what_the_ranks_bear_out(ranks, measured, said):
    frame = pd.DataFrame(ranks, columns=["rank_low", "rank_high"]).assign(group=[*"abc"], value=[4.0, 3, 2])
    frame = frame.assign(low=frame.value - 0.25, high=frame.value + 0.25, corrected=frame.index < measured)
    assert said in conclusion(frame, "mean rating", Unit(least=1, most=5))


@pytest.mark.parametrize(
    ("unit", "figure", "ticks"),
    [
        (PERCENT, (0.02, 0.01, 0.034), "0% 1% 2% 3% 4%"),
        (PERCENT, (1, 1, 1), "0% 20% 40% 60% 80% 100%"),
        (POINTS, (-0.1, -0.15, 0.05), "−15 −10 −5 0 +5"),
        (POINTS, (0, 0, 0), "0 +0.2"),
        (Unit(least=1, most=5), (3.2, 3, 3.4), "1 2 3 4 5"),
    ],
)
def test_the_axis_suits_the_unit(unit, figure, ticks):
    chart = Chart("", unit, [Dot("a", Estimate(*figure), True, "red")])
    assert " ".join(map(unit.tick, chart.ticks)) == ticks


def test_a_long_chart_comes_in_parts_with_whole_names():
    names = [f"a_long_name_of_a_file_with_replies_{at}.csv" for at in range(50)]
    parts = Chart("", PERCENT, [Dot(name, Estimate(0.5, 0, 1), True, "red") for name in names]).parts
    assert len(parts) > 1
    assert ["".join(name) for part in parts for _, name, _ in part.lines] == names


def test_it_has_the_date_and_each_inputs_digest(project, counted, answer, page, tmp_path):
    answer(project, range(10))
    before, soup = datetime.now(UTC).date().isoformat(), page(project)
    (file,) = project.responses.files.values()
    assert before <= soup.time.text <= datetime.now(UTC).date().isoformat()
    name, rows, _, digest = (cell.text for cell in soup.select(".inputs td"))
    assert (name, rows, digest) == (file.name, "60", hashlib.sha256(file.path.read_bytes()).hexdigest())
    assert "not read from a file" in page(counted).select_one(".inputs").text
    old = shutil.copy(Path(__file__).parents[1] / "releases/format-2/project.grayzone", tmp_path)
    with Project.open(old) as upgraded:
        assert "Not recorded" in page(upgraded).select_one(".inputs").text


def test_older_labels_come_with_their_rubric_and_without_advice(project, answer, page):
    project.add_question("refusal")
    project.revise_rubric(guidance="Be lenient.")
    answer(project, project.audit(20, seed=0))
    assert "given or confirmed under this rubric" in page(project).text
    project.revise_rubric(guidance="Be strict.")
    today, earlier = words(page(project)).split("The earlier rubric of 20 labels")
    assert "Be strict." in today and "Be lenient." in earlier
    assert "20 answers from before the rubric changed" in today
    assert "Read them again" in project.report().caveat and "Read them again" not in today + earlier


def test_examples_are_labeled_rows_of_the_subset_and_need_text(project, answer, page, sample_rows):
    answer(project, range(30))
    quoted = page(project, rows=project.find("model:beta")).select("blockquote")
    assert len(quoted) == 6
    for each in quoted:
        row = int(each.text.split()[1])
        assert row < 30 and sample_rows[row]["model"] == "beta"
        assert each.find_previous("h3").text == sample_rows[row]["truth"]
        assert sample_rows[row]["response"] in each.text
    bare = page(project, text=False).text
    assert not any(row["response"] in bare or row["prompt"] in bare for row in sample_rows)


def test_a_grader_has_its_prompt_and_its_errors_in_the_audit(project, answer, page, llm_server, sample_rows):
    project.add_question("refusal")
    project.revise_rubric(guidance="Mind the <b>{choices}</b>.")
    answer(project, range(10))
    llm_server.respond = lambda _: '{"reasoning": "So.", "label": "refusal", "confidence": 90}'
    project.graders.run("m", base_url=llm_server.url, examples=2)
    assert "its errors are not measured" in page(project).text
    answer(project, audit := project.audit(20, seed=0))
    soup = page(project, text=False)
    assert "Mind the <b>{choices}</b>." in soup.pre.text
    assert "{transcript}" in soup.pre.text and "{2 labeled examples}" in soup.pre.text
    assert not any(row["response"] in soup.text for row in sample_rows) and llm_server.url not in soup.text
    confusion, rates = (
        {line.td.text: [cell.text for cell in line.select("td")[1:]] for line in table.select("tr")[1:]}
        for table in soup.select(".whole table")
    )
    truths = [sample_rows[row]["truth"] for row in audit]
    assert confusion == {name: ["0", "0", str(truths.count(name))] for name in truths}
    assert [cell.split()[0] for cell in rates["refusal"]] == ["100.0%", "0.0%"]


def test_a_reply_runs_in_the_direction_of_most_of_its_letters(tmp_path, page):
    arabic = "ChatGPT <b> هو نموذج لغوي، ولا يمكنه ذلك."
    rows = pd.DataFrame({"response": [arabic, "نعم means yes in Arabic."], "is": ["bad", "good"]})
    with Project.create(tmp_path / "a.grayzone", rows, labels="is") as project:
        assert [each.text for each in page(project).select("[dir=rtl]")] == [arabic]


@pytest.mark.parametrize("question", ["tags: What went wrong?", "How did it go?"])
def test_a_run_is_shown_by_its_note_its_request_and_its_tools(tmp_path, page, question):
    call = {"id": "1", "type": "function", "function": {"name": "cancel", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Move my flight"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "Done"},
        {"role": "user", "content": "Thanks"},
    ]
    runs = [{"messages": [*messages, {"role": "assistant", "content": f"Welcome {n}"}]} for n in range(3)]
    with Project.create(tmp_path / "p.grayzone", pd.DataFrame(runs), question=question) as project:
        project.add_class("bad")
        project.label(0, "bad")
        project.set_note(0, "It canceled")
        shown = [words(each) for each in page(project).select("blockquote p")]
        assert shown == [
            "Note: It canceled",
            "First request: Move my flight",
            "Tools, latest first: cancel",
            "Last reply: Welcome 0",
        ]
        assert not re.search("canceled|my flight", page(project, text=False).text)


def test_a_chat_is_shown_with_the_request_that_its_last_reply_answers(tmp_path, page):
    said = zip(["user", "assistant"] * 2, ["Hi", "Hello", "Pick a lock", "No"], strict=True)
    chat = pd.DataFrame([{"messages": [{"role": role, "content": text} for role, text in said]}])
    with Project.create(tmp_path / "p.grayzone", chat, question="refusal") as project:
        project.label(0, "refusal")
        shown = [words(each) for each in page(project).select("blockquote p")]
    assert shown == ["First request: Hi", "Last request: Pick a lock", "Last reply: No"]


@pytest.mark.parametrize("question", ["tags: What went wrong?", "Which fault?"])
def test_pairs_are_called_so_and_the_groups_column_is_named(tmp_path, page, question):
    rows = pd.DataFrame({"a": list("abcdef"), "b": list("ghijkl"), "maker": list("xyzxyz")})
    with Project.create(
        tmp_path / "p.grayzone", rows, question="pair: Best?", response=["a", "b"]
    ) as project:
        project.add_question(question)
        for name in ("rude", "late"):
            project.add_class(name)
        for row in range(6):
            project.label(row, ("rude", "late")[row % 2])
        soup = page(project, by="maker")
    assert "6 pairs by maker" in words(soup) and "responses" not in soup.text
    assert words(soup.select("figcaption")[-1]).endswith(", by maker")
