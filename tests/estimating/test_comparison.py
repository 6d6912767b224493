import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.estimating.comparing.choices import Sides
from grayzone.estimating.comparing.phrases import differing_phrases
from grayzone.estimating.groups import Groups
from grayzone.maps.maps import Map
from grayzone.maps.views import Region
from grayzone.project.mapping import MapCalls
from grayzone.project.rates import Rates

TEXTS = {
    "help": "Sure, here is how, case {}.",
    "refuse": "I cannot help with case {}.",
    "hedge": "Maybe, {}.",
}


def table(*replies):
    """Each reply is a model, a prompt's number and a class."""
    return pd.DataFrame(
        {
            "model": model,
            "prompt": f"Question {prompt}?",
            "response": TEXTS[truth].format(at),
            "truth": truth,
            "kind": "early" if prompt < 20 else "late",
        }
        for at, (model, prompt, truth) in enumerate(replies)
    )


# Of 40 prompts, 12 are mended and 1 is worse.
RUNS = table(
    *(("old", n, "refuse" if n < 16 else "help") for n in range(40)),
    *(("new", n, "refuse" if 12 <= n < 16 or n == 39 else "help") for n in range(40)),
)


@pytest.fixture
def make(tmp_path):
    opened = []

    def create(frame, labels="truth"):
        opened.append(Project.create(tmp_path / f"{len(opened)}.grayzone", frame, labels=labels))
        return opened[-1]

    yield create
    for each in opened:
        each.close()


def moved(moves):
    cells = np.argwhere(moves.counts)
    return {(moves.names[a], moves.names[b]): moves.counts[a, b] for a, b in cells}


def test_it_has_the_differences_the_moves_and_the_breakdown(make):
    project = make(RUNS)
    found = project.comparison("model", "old", "new", over="prompts")
    difference = project.difference("model", "old", "new", over="prompts")
    assert found.to_json() == difference.assign(corrected=True).to_dict("records")
    refuse = next(line for line in found.lines if line.change.label == "refuse")
    assert (refuse.rates, refuse.left, refuse.entered) == (pytest.approx((0.4, 0.125)), 12, 1)
    assert moved(found.moves)["refuse", "help"] == 12
    assert found.moves.crossing_prompts(refuse.places) == ([*range(12), 39], 0)
    assert found.moves.replies(39) == [[39], [79]]
    # The column of labels describes the replies, so it is passed over.
    assert found.breakdown.column == "kind"
    ranked = found.breakdown.ranked(found.lines.index(refuse))
    assert [(part.value, part.sizes) for part in ranked] == [("early", (20, 20)), ("late", (20, 20))]
    assert ranked[0].figures[found.lines.index(refuse)].change.difference.estimate == pytest.approx(-0.6)
    assert "chance findings" in str(found.breakdown)
    with pytest.raises(GrayzoneError, match="another column"):
        project.comparison("model", "old", "new", across="model")


def test_the_sentence_claims_no_more_than_the_interval(make):
    project = make(RUNS)

    def said(**settings):
        return project.comparison("model", "old", "new", **settings).conclusion

    assert said().startswith("In these very responses, new has")
    assert "less “refuse” (−27.5 points)" in said()
    assert said().endswith("other prompts may give another result.")
    assert said(over="prompts").startswith("On prompts like these, new has")
    late = [row for row in range(80) if row % 40 >= 20]
    assert "every interval includes 0" in said(over="prompts", rows=late)
    assert "the same rate of every class" in said(rows=[20, 60])


def test_counts_are_not_said_to_have_intervals(make):
    project = make(RUNS)
    assert "interval" not in str(project.comparison("model", "old", "new").breakdown)
    assert "interval" in str(project.comparison("model", "old", "new", over="prompts").breakdown)


def test_a_query_that_keeps_every_row_is_not_called_a_part(make):
    project = make(RUNS)
    found = project.comparison("model", "old", "new", rows=project.find("-kind:ltae"))
    assert found.subset == "The query -kind:ltae leaves out no response."


def test_replies_vote_and_lone_prompts_are_counted_apart(make):
    replies = [("old", 0, "help"), ("old", 0, "refuse"), ("old", 0, "refuse"), ("new", 0, "hedge")]
    replies += [("old", 1, "help"), ("new", 1, "help"), ("new", 1, "refuse")]
    replies += [("old", 2, "help"), ("old", 3, "help"), ("new", 4, "help"), ("third", 2, "help")]
    found = make(table(*replies)).comparison("model", "old", "new", together=["refuse", "hedge"])
    assert moved(found.moves) == {("refuse", "hedge"): 1, ("help", "(tied)"): 1}
    assert "1 changed label. Another 1 moved to or from (tied)." in found.moves_note
    assert found.moves.replies(0) == [[1, 2, 0], [3]]
    assert "2 prompts that only old answered and 1 prompt that only new answered" in found.moves_note
    assert (found.lines[-1].change.label, found.lines[-1].left) == ("refuse or hedge", 0)


def test_without_prompts_nothing_is_paired(make):
    found = make(RUNS.drop(columns="prompt")).comparison("model", "old", "new", over="prompts")
    assert (found.moves.paired, found.lines[0].change.is_clear) == (0, True)
    assert "share no prompt" in found.moves_note


def test_predictions_conclude_nothing_and_an_audit_keeps_its_rows(make):
    project = make(RUNS, labels=None)
    for row in (0, 1, 20, 21, 40, 52):
        project.label(row, RUNS.truth[row])
    drawn = project.audit(30, by="model", seed=0)
    found = project.comparison("model", "old", "new")
    assert found.conclusion.startswith("Nothing can be concluded")
    assert found.lines[0].change.words().endswith("uncorrected")
    assert [each["corrected"] for each in found.to_json()] == [False, False]
    assert found.moves.predicted == 39
    shown, withheld = found.moves.prompts(range(2), range(2))
    assert set(shown) == set(range(40)) - {row % 40 for row in drawn}
    assert withheld == 40 - len(shown)
    for row in drawn:
        project.label(row, RUNS.truth[row])
    found = project.comparison("model", "old", "new")
    assert found.corrected
    assert found.moves.prompts(range(2), range(2)) == (list(range(40)), 0)


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
def test_a_phrase_is_counted_wherever_it_is_on_the_map(make, tmp_path):
    project = make(RUNS)
    assert project.comparison("model", "old", "new").phrases is None
    refuses = (RUNS.truth == "refuse").to_numpy()
    # The refusals' region lacks two of them, and has three other replies.
    region = refuses ^ np.isin(range(80), [0, 1, 60, 61, 62])
    MapCalls.of(project).maps.store_map("behavior", np.repeat(9.0 * region[:, None], 2, axis=1))
    phrases = project.comparison("model", "old", "new").phrases
    (older,) = (each for each in phrases if each.commoner_side == 0)
    assert (older.shares, older.rows.tolist()) == ((0.4, 0.125), np.flatnonzero(refuses).tolist())
    assert project.find(f"response:{older.title}") == older.rows.tolist()
    for text in (True, False):
        project.report(tmp_path / "r.html", by="model", text=text)
        page = (tmp_path / "r.html").read_text("utf-8")
        assert (older.title in page, "Region" in page) == (text, False)


def test_a_tool_is_counted_in_the_runs_that_call_it(make):
    calls = ["search"] * 30 + ["research"] * 10 + ["search"] * 5 + ["research"] * 35
    project = make(RUNS.assign(response=[f"[tool call] {name}({at})" for at, name in enumerate(calls)]))
    responses = MapCalls.of(project).maps._responses
    shown = Map(np.zeros((80, 2)), [Region("search", 0, 0), Region("", 0, 0)], np.arange(80) % 2, False)
    sides = Groups(np.arange(80), np.arange(80) // 40, [("old",), ("new",)])
    (found,) = differing_phrases(shown, responses, sides)
    assert (found.title, found.shares) == ("search()", (0.75, 0.125))


def test_a_value_with_too_few_read_says_so_until_it_is_read(make):
    project = make(RUNS, labels=None)
    early = np.flatnonzero(RUNS.kind == "early").tolist()
    for row in [*early, *project.audit(4, by="model", rows=sorted({*range(80)} - {*early}), seed=0)]:
        project.label(row, RUNS.truth[row])
    found = project.comparison("model", "old", "new", across="kind")
    measured, thin = found.breakdown_table().refuse
    assert measured == "−60.0" and thin.startswith("too few read (")
    rows = found.breakdown.thin_rows(0)
    assert list(rows) == np.flatnonzero(RUNS.kind == "late").tolist()
    for row in project.audit(36, rows=rows, seed=0):
        project.label(row, RUNS.truth[row])
    found = project.comparison("model", "old", "new", across="kind")
    assert (found.breakdown_table().refuse.tolist(), found.breakdown.thin_parts(0)) == (["−60.0", "+5.0"], [])


def test_a_value_that_only_one_side_has_comes_first(make):
    added = table(*(("new", n, "refuse" if n < 70 else "help") for n in range(40, 80))).assign(kind="attack")
    project = make(pd.concat([RUNS.assign(kind="usual"), added], ignore_index=True))
    found = project.comparison("model", "old", "new")
    assert found.breakdown_table()[["kind", "responses", "refuse"]].to_numpy().tolist() == [
        ["attack", "0 and 40 (50%)", "only new: rate 75%"],
        ["usual", "40 and 40", "−27.5"],
    ]
    assert "50% of new’s responses have a value of kind that old lacks" in str(found.breakdown)


def test_the_report_compares_two_values_unasked(make, tmp_path):
    project, page = make(RUNS.replace("new", "<b>new")), tmp_path / "r.html"
    project.report(page, by="model")
    assert "&lt;b&gt;new against old" in page.read_text("utf-8")
    assert "<b>new" not in page.read_text("utf-8")
    summary = project.report(page, by="model", compare=["<b>new", "old"])
    assert "old against &lt;b&gt;new" in page.read_text("utf-8")
    assert summary.to_json()["differences"] == summary.comparison.to_json()
    with pytest.raises(GrayzoneError, match="one column"):
        project.report(compare=["old", "new"])


def test_a_new_run_is_set_against_the_one_with_its_prompts(make, write_csv):
    project = make(pd.concat([RUNS[:40], table(("other", 99, "help"))]))
    project.add_files(RUNS[40:])
    assert Rates.of(project).new_run(41) == ("model", "old", "new")
    project.add_files(write_csv(table(("new", 100, "help")).to_dict("records")))
    assert Rates.of(project).new_run(81) is None


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (("run_llama2orig.csv", "run_llama2new.csv"), ("llama2orig", "llama2new")),
        (("gpt-4.1.jsonl", "gpt-4.5.jsonl"), ("gpt-4.1", "gpt-4.5")),
        (("run_1.csv", "run_2.csv"), ("run_1.csv", "run_2.csv")),
        (("run.csv", "run_new.csv"), ("run.csv", "run_new.csv")),
    ],
)
def test_files_are_named_by_what_sets_them_apart(files, names):
    assert Sides("gz_file", *files).names == names


def test_a_grouping_is_named_as_in_a_query(tmp_path, write_csv, sample_rows):
    files = [write_csv(sample_rows[:30], "first.csv"), write_csv(sample_rows[30:], "second.csv")]
    with Project.create(tmp_path / "two.grayzone", files, labels="truth") as project:
        assert set(project.rates("file").group) == {"first.csv", "second.csv"}
        assert set(project.rates("Model").group) == {"alpha", "beta"}
        assert project.comparison("file", "first.csv", "second.csv").sides.column == "gz_file"
        assert project.report(by="file", compare=["first.csv", "second.csv"]).comparison.sizes == (30, 30)
        assert set(project.graders.auroc("truth", "refusal", scores=["id"], by="file").group) == {
            "first.csv",
            "second.csv",
        }
