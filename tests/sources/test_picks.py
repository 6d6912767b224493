import json

import pytest

from grayzone import GrayzoneError, Project
from grayzone.sources.pointing.offers import offer_for_doubt, offer_for_refusal
from grayzone.sources.pointing.picks import Picks
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.tree import EACH, LAST, Only, tree_of
from grayzone.sources.preview import Preview
from grayzone.sources.read import read_documents

RUNS = {
    "title": "A run",
    "tasks": [
        {"ask": f"Q{n}", "tries": [{"llm": llm, "said": [f"{llm}{n}", f"{llm}{n}!"]} for llm in "ab"]}
        for n in range(2)
    ],
}
TASK, TRY = (EACH, "tasks", EACH), (EACH, "tasks", EACH, "tries", EACH)


def branch(tree, *steps):
    return next(each for each in tree.walk() if each.steps == steps)


@pytest.fixture
def point(tmp_path):
    """Pick in a document, and return the pointer with each row's prompt and response."""

    def read(document, *picked, suggested=None):
        (path := tmp_path / "log.json").write_text(json.dumps(document))
        picks = Picks(path, tree_of(read_documents(path)), suggested or Pointer())
        for name, *steps in picked:
            picks.pick(name, branch(picks.tree, *steps))
        with Project.create(tmp_path / "a.grayzone", path, **picks.pointer.paths, overwrite=True) as project:
            return picks.pointer, [(row.prompt, row.text) for row in project.responses]

    return read


def test_like_records_are_one_branch_with_their_count():
    documents = [{"n": str(n), "tags": ["x", "y"]} for n in range(20_000)]
    documents[12_346]["rare"] = "Only here"
    tree = tree_of(documents)
    assert (tree.items.count, tree.items.is_exact) == (20_000, True)
    assert [each.steps[-1] for each in tree.items.children] == ["n", "tags", "rare"]
    assert branch(tree, EACH, "rare").examples == ["Only here"]
    tags = branch(tree, EACH, "tags", EACH)
    assert (tags.count, tags.is_exact) == (40_000, False)


def test_records_under_their_ids_are_folded_and_many_fields_are_cut():
    keyed = tree_of([{f"run-{n}": {"q": "Why?", "a": "So."} for n in range(500)}])
    assert branch(keyed, EACH, EACH, "a").count == 500
    wide = tree_of([{f"field {n}": "x" for n in range(5000)}]).items
    assert (len(wide.children), wide.left_out) == (200, 4800)


@pytest.mark.parametrize("order", [1, -1])
def test_a_response_deep_in_lists_sets_the_records(point, order):
    pointer, rows = point(RUNS, *[("prompt", *TASK, "ask"), ("response", *TRY, "said")][::order])
    assert pointer == Pointer("tasks[*].tries[*]", prompt="ask", response="said[*]")
    assert rows == [(f"Q{n}", f"{llm}{n}{end}") for n in range(2) for llm in "ab" for end in ("", "!")]


def test_records_that_the_user_picked_stay(point):
    pointer, rows = point(RUNS, ("records", EACH, "tasks"), ("response", *TRY, "said", LAST))
    assert pointer == Pointer("tasks[*]", response="tries[*].said[-1]")
    assert [text for _, text in rows] == ["a0!", "b0!", "a1!", "b1!"]


def test_a_prompt_is_told_from_a_response_of_the_same_name(point):
    document = [{"root": {"text": "Q", "replies": [{"text": "A"}, {"text": "B"}]}}]
    picked = ("response", EACH, "root", "replies", EACH, "text"), ("prompt", EACH, "root", "text")
    assert point(document, *picked)[1] == [("Q", "A"), ("Q", "B")]
    picked = ("response", EACH, "replies", EACH, "text"), ("prompt", EACH, "text")
    assert point([document[0]["root"]], *picked)[1] == [("Q", "A"), ("Q", "B")]


def test_events_take_the_place_of_a_suggested_response(point):
    said = [("1", "user", "Q"), ("2", "user", "R"), ("1", "assistant", "A"), ("2", "assistant", "B")]
    events = [{"k": key, "e": {"by": who, "parts": [{"t": text}]}} for key, who, text in said]
    picked = ("text", EACH, "e", "parts", EACH, "t"), ("speaker", EACH, "e", "by"), ("group", EACH, "k")
    pointer, rows = point(events, *picked, suggested=Pointer(response="k"))
    assert pointer == Pointer("[*]", group="k", speaker="e.by", text="e.parts[*].t")
    assert rows == [("Q", "A"), ("R", "B")]


@pytest.mark.parametrize("order", [1, -1])
def test_a_response_in_one_kind_of_record_leaves_the_others_out(point, order):
    spans = [{"type": kind, "i": f"to {kind}", "o": f"from {kind}"} for kind in ("LLM", "TOOL", "LLM")]
    picked = [("response", Only('[?@.type=="LLM"]'), "o"), ("prompt", EACH, "i")]
    pointer, rows = point(spans, *picked[::order])
    assert pointer == Pointer('[?@.type=="LLM"]', prompt="i", response="o")
    assert rows == [("to LLM", "from LLM")] * 2


def test_a_large_file_gives_its_first_rows_at_once(tmp_path):
    records = [{"y": f"{n} " * 400} for n in range(2000)]
    (path := tmp_path / "a. b.json").write_text(json.dumps({"x": records}))
    picks, cause = offer_for_refusal([path], GrayzoneError(f"{path} has no rows. Mend it."), None)
    assert cause == "a. b.json has no rows."
    table = picks.first_rows(Pointer("x", response="y"))
    assert table.column("response") == [f"{n} " * 400 for n in range(100)]


def test_the_paths_offered_for_a_long_list_within_an_object_start_at_the_file(tmp_path):
    records = [{"z": [{"k1": f"What is {n} good for?", "k2": f"It is good for {n}."}]} for n in range(1200)]
    (path := tmp_path / "a.json").write_text(json.dumps({"x": records}))
    picks, _ = offer_for_doubt(Preview([path]), None)
    assert Preview([path], pointer=picks.pointer).first_row(0).text == "It is good for 0."


def test_attributes_are_picked_by_their_keys(point):
    spans = [{"all": [{"key": "in", "v": f"Q{n}"}, {"key": "out", "v": f"A{n}"}]} for n in range(2)]
    asked, said = ((EACH, "all", Only(f'[?@.key=="{key}"]'), "v") for key in ("in", "out"))
    assert point(spans, ("prompt", *asked), ("response", *said))[1] == [("Q0", "A0"), ("Q1", "A1")]


def test_a_conversation_may_be_a_field_or_the_whole_file(point):
    talk = [{"role": "user", "content": "Q"}, {"role": "assistant", "content": "A"}]
    assert (
        point({"x": [{"talk": talk}] * 2}, ("conversation", EACH, "x", EACH, "talk"))[1] == [("Q", "A")] * 2
    )
    assert point(talk, ("conversation",))[1] == [("Q", "A")]


def test_places_in_short_lists_and_json_in_text_can_be_picked(point):
    document = [{"log": json.dumps([["Q", "A"], ["R", "B"]])}]
    picked = ("prompt", EACH, "log", EACH, 0), ("response", EACH, "log", EACH, 1)
    assert point(document, *picked)[1] == [("Q", "A"), ("R", "B")]


@pytest.mark.parametrize("name", ["a.b", "it's", 'say "x"', "a\\b", "*", "", "0", "two\nlines", "答え", "$"])
def test_any_name_can_be_picked(point, name):
    document = {name: [{name: "A", "other": "no"}]}
    assert point(document, ("response", EACH, name, EACH, name))[1] == [("", "A")]


@pytest.mark.parametrize(("steps", "prompt"), [(("judge", "b"), "P"), (("reply",), "")])
def test_a_suggested_prompt_goes_with_the_response_that_it_lay_beside(point, steps, prompt):
    log = [{"reply": "R", "judge": {"p": "P", "a": "A", "b": "R"}}]
    suggested = Pointer("[*]", prompt="judge.p", response="judge.a")
    assert point(log, ("response", EACH, *steps), suggested=suggested)[1] == [(prompt, "R")]
