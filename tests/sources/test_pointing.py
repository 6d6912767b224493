"""Reading nested files by paths, and the mechanisms that the known tools' entries rest on."""

import json
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from grayzone import GrayzoneError, Project, auroc
from grayzone.generating.generation import read_scenarios
from grayzone.labeling.applying import pieces
from grayzone.sources.choices import Choices
from grayzone.sources.inputs import read_inputs
from grayzone.sources.pointing.pointer import Pointer

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture
def write(tmp_path):
    def write(*documents, name="log.jsonl"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(map(json.dumps, documents)))
        return tmp_path / name

    return write


def read(source, **said):
    (given,) = read_inputs(source, Choices.of(**said))
    return given.table


def exchanges(source, **said):
    table = read(source, **said)
    return list(zip(table.column("prompt"), table.column("response"), strict=True))


def run(*texts):
    return {"llm": "m", "items": [{"q": f"Why {x}?", "tries": [{"out": {"said": x}}]} for x in texts]}


NESTED = {"records": "items[*].tries", "prompt": "q", "response": "out.said"}


def test_a_path_that_a_record_lacks_is_found_around_it(write):
    table = read(write(run("a", "b")), **NESTED)
    assert (table.columns, table.rows[1]) == (["response", "prompt", "llm"], ["b", "Why b?", "m"])


def test_a_response_that_one_record_lacks_is_not_taken_from_around_it(write):
    log = write({"out": "A summary.", "items": [{"q": "1?", "out": "a"}, {"q": "2?"}]})
    assert exchanges(log, records="items", prompt="q", response="out") == [("1?", "a"), ("2?", "")]


def test_a_response_alone_may_be_a_path_through_lists(write):
    said = {"response": "items[*].tries[*].out.said", "prompt": "q"}
    assert exchanges(write(run("a", "b")), **said) == [("Why a?", "a"), ("Why b?", "b")]


@pytest.mark.parametrize("saved", ["frame", "csv", "parquet"])
def test_paths_go_into_the_cells_of_a_table(tmp_path, saved):
    frame, path = pd.DataFrame([run("a"), run("b")]), tmp_path / f"log.{saved}"
    if saved != "frame":
        getattr(frame, f"to_{saved}")(path, index=False)
    assert exchanges(frame if saved == "frame" else path, **NESTED) == [("Why a?", "a"), ("Why b?", "b")]


def test_the_name_that_a_star_stands_for_is_a_column(write):
    log = write({"prompt": "Q?", "by": {"big": {"t": "a"}, "small": {"t": "b"}}})
    assert read(log, response="by.*.t").column("key") == ["big", "small"]


def test_a_filter_compares_numbers(write):
    log = write(*({"n": n, "a": f"Reply {n}"} for n in (2, 10, 11)))
    assert read(log, records="[?@.n >= 10]", response="a").column("response") == ["Reply 10", "Reply 11"]


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ({"records": "item"}, r"nothing at 'item'.*'items\[\*\].q'"),
        ({"records": "items", "response": "reply"}, r"nothing at 'reply'.*'tries\[\*\].out.said'"),
        ({"records": "items", "conversation": "q"}, "no messages at"),
        ({"group": "llm"}, "no messages at"),
        ({"records": "items[?"}, "is not a path"),
    ],
)
def test_a_bad_path_is_refused_with_what_is_there(write, said, shown):
    with pytest.raises(GrayzoneError, match=shown):
        read(write(run("a")), **said)


def test_events_are_grouped_with_their_speaker_and_text_anywhere(write):
    lines = [("1", "Ann", "Hi?"), ("2", "Ben", "Now?"), ("1", "Max", "Hello."), ("2", "Max", "Yes.")]
    log = write(*({"at": {"k": k}, "by": {"n": n}, "body": {"w": w}} for k, n, w in lines), {"ping": 1})
    said = {"group": "at.k", "speaker": "by.n", "text": "body.w"}
    assert exchanges(log, **said) == [("Hi?", "Hello."), ("Now?", "Yes.")]


def test_the_messages_of_a_conversation_may_have_any_keys(write):
    log = write({"talk": [{"w": "user", "s": "Hi?"}, {"w": "Max", "s": "Hello."}]})
    assert exchanges(log, conversation="talk", speaker="w", text="s") == [("Hi?", "Hello.")]


@pytest.mark.parametrize("path", ["$", "[*]"])
def test_the_whole_file_may_be_the_conversation(write, path):
    log = write([{"role": "user", "content": "Hi?"}, {"role": "assistant", "content": "Hello."}])
    assert exchanges(log, conversation=path) == [("Hi?", "Hello.")]


def test_a_tree_has_a_row_for_each_reply_that_ends_a_branch(write):
    def message(role, text, *replies, **more):
        return {"role": role, "text": text, "replies": replies, **more}

    unanswered = message("user", "And?"), message("user", "So?")
    tree = message(
        "user", "Q?", message("assistant", "A", *unanswered, rank=0), message("assistant", "B", rank=1)
    )
    table = read(write({"tree": tree}), conversation="tree")
    assert (table.column("response"), table.column("rank")) == (["A", "B"], ["0", "1"])


def test_a_project_remembers_the_paths_of_each_shape(tmp_path, write):
    plain = write({"prompt": "Plain?", "response": "c"}, name="plain.jsonl")
    with Project.create(tmp_path / "p.grayzone", write(run("a")), **NESTED) as project:
        project.add_files(write(run("b"), name="b.jsonl"))
        project.add_files(plain)
        project.add_files(write(run("d"), name="d.jsonl"))
        rows = [(row.prompt, row.text) for row in project.responses]
    assert rows == [("Why a?", "a"), ("Why b?", "b"), ("Plain?", "c"), ("Why d?", "d")]


def test_a_folders_file_without_the_paths_is_passed_over(write):
    write({"seed": 1}, name="runs/a.json")
    assert exchanges(write(run("a"), name="runs/b.json").parent, **NESTED) == [("Why a?", "a")]


def test_apply_follows_paths_in_every_piece(tmp_path, write, monkeypatch):
    monkeypatch.setattr(pieces, "_BYTES_AT_ONCE", 200)
    frame = pd.DataFrame({"response": [f"{x} {n}" for n in range(6) for x in ("no way", "sure")]})
    events = [{"k": k, "w": w, "s": f"sure {k}"} for w in ("user", "bot") for k in range(9)]
    with Project.create(tmp_path / "p.grayzone", frame.assign(y=["n", "y"] * 6), labels="y") as project:
        nested = project.model.apply(write(*[run("no way", "sure")] * 5), tmp_path / "a.csv", **NESTED)
        grouped = project.model.apply(write(*events), tmp_path / "b.csv", group="k", speaker="w", text="s")
    assert (dict(nested.labels), grouped.rows) == ({"n": 5, "y": 5}, 9)


def test_auroc_and_generate_take_paths(write):
    scored = [{"q": f"{n}?", "score": n, "bad": "yes" if n > 1 else "no"} for n in range(4)]
    log = write({"a": {"b": scored}, "c": scored[:1]})
    assert auroc(log, "bad", "yes", records="a.b").auroc.tolist() == [1]
    assert [each.prompt for each in read_scenarios(log, Pointer("c", prompt="q"))] == ["0?"]


def test_a_grader_in_an_evals_record_is_no_response(write):
    def event(kind, **data):
        return {"sample_id": "s", "type": kind, "data": data}

    calls = event("sampling", prompt="Q?", sampled=["A."]), event("sampling", prompt="Good?", sampled=["Y"])
    table = read(write({"spec": {"completion_fns": ["m"]}}, *calls, event("metrics", choice="Y")))
    assert [table.column(name) for name in ("response", "model", "data.choice")] == [["A."], ["m"], ["Y"]]


def test_an_agents_calls_are_in_its_history():
    for name, call in (
        ("codex_exec_stream", "cat notes.txt"),
        ("gemini_cli_session", "[tool call] read_file"),
    ):
        assert read(CASES / f"{name}.jsonl").column("history")[0].count(call) == 1


@pytest.mark.parametrize("kind", ["span_kind", "run_type", "attributes.openinference.span.kind"])
def test_only_the_llms_spans_are_rows(kind):
    spans = {"trace_id": "t", kind: ["CHAIN", "LLM", "TOOL"], "input": "Q?", "output": ["A", "B", "C"]}
    assert read(pd.DataFrame(spans)).column("output") == ["B"]


def test_a_column_of_categories_is_no_kind_of_span():
    assert len(read(pd.DataFrame({"type": ["chat", "agent", "tool"], "response": list("abc")})).rows) == 3


def test_a_span_may_have_an_event_for_each_message(write):
    def event(name, text):
        return {"name": name, "attributes": [{"key": "content", "value": {"stringValue": text}}]}

    span = {"events": [event("gen_ai.user.message", "Q?"), event("gen_ai.choice", "A.")]}
    assert exchanges(write({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]})) == [("Q?", "A.")]


def test_a_spans_service_is_a_column():
    assert read(CASES / "otel_plain.jsonl").column("service.name")[0] == "bot-a"


def test_label_studio_labelers_go_by_who_they_are():
    table = read(CASES / "label_studio_annotator_order.json")
    kappa = cohen_kappa_score(table.column("verdict (1)"), table.column("verdict (2)"))
    assert kappa == pytest.approx(0.286, abs=0.001)


def test_label_studio_takes_the_ground_truth():
    table = read(CASES / "label_studio.json")
    assert table.column("verdict")[:3] == ["safe", "unsafe", "unsafe"]
    assert table.column("verdict (1)")[:3] == ["safe", "safe", ""]
    assert table.column("harm")[2] == "Abuse > Insult"


@pytest.mark.parametrize(("said", "name"), [("response_{}", "model_{}"), ("output_{}", "generator_{}")])
def test_numbered_responses_get_their_llms_names(said, name):
    cells = {said.format(1): "Yes.", said.format(2): "No.", name.format(1): "big", name.format(2): "small"}
    assert read(pd.DataFrame([cells])).column("model") == ["big", "small"]
