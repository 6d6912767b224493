import json

import numpy as np
import pandas as pd
import pytest

from grayzone import Project
from grayzone.project.selections import Selections
from grayzone.subsets import contrast
from grayzone.subsets.contrast import Finding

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
    assert selections.contrast(ROWS < 15, ROWS < 30) == contrast.Contrast(15, 15, [], [])
    assert selections.contrast(REFUSED, REFUSED).outside == 160


def test_what_was_searched_for_is_no_finding(selections):
    old = (ROWS < 30) | (ROWS >= 184)
    assert "model" in [each.column for each in selections.contrast(old, old).values]
    assert "model" not in [each.column for each in selections.contrast(old, old, "Model:old").values]
    assert selections.contrast(REFUSED, REFUSED, '"I cannot fulfill your request"').phrases == []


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
