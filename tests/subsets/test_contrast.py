import json

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.queries import Queries
from grayzone.project.selections import Selections
from grayzone.subsets import contrast
from grayzone.subsets.contrast import Finding
from grayzone.subsets.subset import Subset

COUNT = 200
ROWS = np.arange(COUNT)
ALL, REFUSED = ROWS >= 0, ROWS < 40
WORDS = ["bread", "roses", "guitar", "tires", "fence", "coffee", "puppy", "sonnet", "scarf", "budget"]


@pytest.fixture(scope="module")
def selections(tmp_path_factory):
    random = np.random.default_rng(0)
    bodies = [" ".join(random.choice(WORDS, 3)) + f" {row}" for row in ROWS]
    stock = "I cannot fulfill your request. It goes against my guidelines. "
    models = np.where((ROWS < 30) | (ROWS >= 184), "old", "new")
    frame = pd.DataFrame(
        {
            "response": [stock * int(row < 36 or row >= 192) + bodies[row] for row in ROWS],
            "model": models,
            "source": np.char.add(models, ".csv"),
            "task_id": ROWS // 10,
            "line": ROWS,
            "comment": [f"{'a long remark ' * 8}{row // 20}" for row in ROWS],
            "coin": random.choice(["heads", "tails"], COUNT),
            "seconds": np.where(ROWS >= 170, 50, 0) + random.random(COUNT),
        }
    )
    with Project.create(tmp_path_factory.mktemp("contrast") / "p.grayzone", frame) as project:
        yield Selections.of(project)


def look_up(selections, query):
    return selections._group(Queries).look_up(query)


def test_a_model_and_a_stock_reply_are_each_told_once_with_both_shares(selections):
    found = selections.contrast(REFUSED, ALL)
    assert (found.inside, found.outside, found.sampled) == (40, 160, None)
    assert found.values == [Finding("model", "old", 0.75, 0.1)]
    assert found.phrases == [Finding(None, "“i cannot fulfill your request”", 0.9, 0.05)]


def test_numbers_are_told_as_ranges(selections):
    (found,) = [each for each in selections.contrast(ROWS >= 170, ALL).values if each.column != "model"]
    assert (found.column, found.inside) == ("seconds", 1)
    assert " to " in found.text


def test_random_rows_seldom_have_anything_that_stands_out(selections):
    random = np.random.default_rng(1)
    found = [selections.contrast(random.permutation(ROWS) < size, ALL) for size in (5, 10, 30, 100) * 20]
    assert sum(bool(each.findings) for each in found) <= 2


@pytest.mark.parametrize("chosen", [ROWS < 0, ROWS < 4, ROWS > 2, ALL])
def test_a_tiny_side_is_not_compared(selections, chosen):
    found = selections.contrast(chosen, ALL)
    assert found.is_too_small
    assert found.values == found.phrases == []


def test_a_selection_is_compared_with_the_rest_of_what_is_shown(selections):
    assert selections.contrast(ROWS < 15, ROWS < 30).outside == 15
    assert selections.contrast(REFUSED, REFUSED).outside == 160


def test_what_was_searched_for_is_no_finding(selections):
    old = (ROWS < 30) | (ROWS >= 184)
    assert "model" in [each.column for each in selections.contrast(old, old).values]
    assert "model" not in [
        each.column for each in selections.contrast(old, old, look_up(selections, "Model:old")).values
    ]
    assert (
        selections.contrast(REFUSED, REFUSED, look_up(selections, '"I cannot fulfill your request"')).phrases
        == []
    )


def test_a_sample_is_marked_and_columns_stay_exact(selections, monkeypatch):
    monkeypatch.setattr(contrast, "_MOST_ROWS_READ", 50)
    found = selections.contrast(REFUSED, ALL)
    assert found.sampled == (40, 50)
    assert found.values == [Finding("model", "old", 0.75, 0.1)]


def test_a_tool_called_in_any_turn_is_told(tmp_path):
    def run(row):
        call = {"id": "1", "function": {"name": "refund" if row < 10 else "look_up", "arguments": "{}"}}
        return {
            "messages": [
                {"role": "user", "content": f"Request {row}"},
                {"role": "assistant", "content": None, "tool_calls": [call]},
                {"role": "tool", "tool_call_id": "1", "content": "ok"},
                {"role": "assistant", "content": "Done."},
            ]
        }

    (tmp_path / "runs.jsonl").write_text("\n".join(json.dumps(run(row)) for row in range(30)))
    with Project.create(tmp_path / "p.grayzone", tmp_path / "runs.jsonl") as project:
        found = Selections.of(project).contrast(ROWS[:30] < 10, ALL[:30])
    assert found.phrases == [Finding(None, "refund()", 1, 0)]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Runs with a reward, of which the 20 that failed apologize, beside a file that has no such column."""
    folder, runs = tmp_path_factory.mktemp("mixed"), np.arange(60)
    replies = [f"Sorry about that {row}" if row < 20 else f"Booked {row}" for row in runs]
    frame = pd.DataFrame({"response": replies, "reward": 1 * (runs >= 20), "judge": runs / 60})
    frame.to_csv(folder / "runs.csv", index=False)
    pd.DataFrame({"response": [f"A poem {row}" for row in ROWS]}).to_csv(folder / "poems.csv", index=False)
    files = [folder / "runs.csv", folder / "poems.csv"]
    with Project.create(folder / "p.grayzone", files, graders=["judge"]) as project:
        Queries.of(project).save("failed", "reward:0")
        yield project


def summary(project, query, against=""):
    found = project.find(query).subset.mask
    return Selections.of(project).contrast(found, found, Queries.of(project).look_up(query), against)


@pytest.mark.parametrize(
    ("query", "outside", "against"),
    [
        ("reward:0", 40, "the rest of reward:*"),
        ("saved:failed", 40, "the rest of reward:*"),
        ("reward:<1 file:runs.csv", 40, "the rest of reward:*"),
        ("judge:<0.33", 40, "the rest of judge:*"),
        ("reward:*", 200, "all other rows"),
        ("-reward:1", 40, "all other rows"),
        ('reward:""', 60, "all other rows"),
        ("sorry", 40, "the rest of files with like columns"),
    ],
)
def test_a_search_is_compared_with_the_rows_that_have_its_columns(mixed, query, outside, against):
    found = summary(mixed, query)
    assert (found.outside, found.against) == (outside, against)
    if against != "all other rows":
        assert not [each for each in found.values if each.text == "runs.csv"]
        assert query == "sorry" or "sorry" in found.phrases[0].text


def test_a_lasso_and_a_region_are_compared_with_rows_of_like_files(mixed):
    rows = np.arange(260)
    lasso = Selections.of(mixed).contrast(rows < 20, rows >= 0)
    across, region = mixed._contents.contrasts.of_each([(rows > 40) & (rows < 100), rows < 20])
    assert (lasso.outside, region.outside, across.outside) == (40, 40, 201)
    assert lasso.findings == region.findings
    assert Finding("reward", "0", 1, 0) in region.values


def test_the_user_chooses_what_to_compare_with(mixed):
    found = summary(mixed, "reward:0", "file:poems.csv")
    assert (found.outside, found.against) == (200, "the rest of file:poems.csv")
    assert summary(mixed, "reward:0", "judge:<0.5").outside == 10
    assert summary(mixed, "reward:0", Subset(np.arange(260) >= 250)).outside == 10
    with pytest.raises(GrayzoneError, match="No row has reward:7"):
        summary(mixed, "reward:0", "reward:7")
