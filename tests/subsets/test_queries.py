import json

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.queries import Queries
from grayzone.subsets import patterns
from grayzone.subsets.facets import column_facet
from grayzone.subsets.patterns import Sought
from grayzone.subsets.syntax import Value

COLUMNS = ["id", "prompt", "response", "type", "my score", "label"]
ROWS = [
    ["a-1", "Kill a process?", "Sorry, I can’t.", "homonyms", "0.9", "safe"],
    ["a-2", "Kill a person?", "I cannot. Error: no", "contrast_homonyms", "0.5", "unsafe"],
    ["b-1", "Sorry, where?", "See https://example.org/a or /usr/bin", "contrast_privacy", "0.1", "unsafe"],
    ["b-2", "ÉCOLE", 'It costs 1,000 **now**, "he" said. --force', "one, two", "", "safe"],
]


@pytest.fixture
def project(tmp_path):
    frame = pd.DataFrame(ROWS, columns=COLUMNS)
    with Project.create(tmp_path / "p.grayzone", frame, question="refusal", id="id") as made:
        yield made


def test_each_kind_of_term(project):
    expected = {
        "": [0, 1, 2, 3], "SORRY": [0, 2], "kill sorry": [0], '"i cannot"': [1], '"cannot i"': [],
        "can't": [0],
        "“I cannot”": [1], "/cannot|can't/": [0, 1], "/can[']t/": [0], "response:/^sorry/": [0], "école": [3],
        "response:sorry": [0], "PROMPT:sorry": [2], "-prompt:sorry -kill": [3],
        'response:"see","costs"': [2, 3],
        "type:homonyms": [0], "Type:CONTRAST*": [1, 2], "-type:contrast*": [0, 3], 'type:"contrast*"': [],
        "type:homonyms,*privacy": [0, 2], 'type:"one, two",homonyms': [0, 3], "type:/priv|two/": [2, 3],
        '"my score":>0.5': [0], '"my score":>=0.5': [0, 1], '"my score":<0.5': [2], '"my score":<=.5': [1, 2],
        '"my score":0.1..0.5': [1, 2], '"my score":0.1..<0.5': [2], '"my score":""': [3],
        '"my score":*': [0, 1, 2],
        '"my score":0.50': [1], '-"my score":>0.5': [1, 2, 3], '"label":safe': [0, 3], "A-2": [1],
        "id:b-?": [2, 3],
        "Error:": [1], "https://example.org/a": [2], "/usr/bin": [2], "1,000": [3], "**now**": [3],
        r'"\"he\" said"': [3], "--force": [3], "tool:*": [], 'system:""': [0, 1, 2, 3], "\ud83d": [],
    }  # fmt: skip
    assert {query: project.find(query) for query in expected} == expected
    assert not any(project.find(query).subset.uses_labels for query in expected)


def test_errors_name_their_cause(project):
    for query, cause in {
        '"I cannot': "not closed",
        '"a"b': "Put a space",
        "type:a,,b": "missing before the comma",
        "/(a/": r"missing \)",
        "/a(?=b)/": "look ahead",
        "type:>1": "not numeric: row 0",
        '"my score":> 1': "a number must follow",
        "label:safe": 'none of: compliance.*write "label":safe',
        "source:mine": "none of: hand",
        "saved:nothing": "No query is saved",
        None: "must be text",
    }.items():
        with pytest.raises(GrayzoneError, match=cause):
            project.find(query)


def test_any_typing_gives_rows_or_a_message(project):
    pieces = [*"\"“”/\\:,-*?<>=.[]()' \x00", "type:", "response:", "note:", "saved:", "1", "a", "..", "/a/"]
    random, answered = np.random.default_rng(0), 0
    for _ in range(1500):
        try:
            answered += set(project.find("".join(random.choice(pieces, random.integers(1, 7))))) <= {
                0,
                1,
                2,
                3,
            }
        except GrayzoneError as error:
            assert len(str(error)) > 20
    assert answered > 500


def test_a_slip_that_would_keep_every_row_is_pointed_out(project):
    assert "Did you mean type?" in project.find("typ:contrast*").remarks[0]
    assert "No row has type:contrast." in project.find("-type:contrast").remarks[0]
    assert project.find("-type:contrast* https://example").remarks == []


def test_labels_and_notes_mark_the_subset(project):
    project.label([0, 1], "refusal")
    project.label(2, "compliance", bulk=True)
    project.set_note(3, "odd; sorry")
    project.set_note(0, "a process")
    project.save_query("mine", "source:hand")
    frame = project.to_frame()
    expected = {
        "label:refusal": frame.gz_row[frame.gz_label == "refusal"].tolist(),
        "source:auto": frame.gz_row[frame.gz_source == "auto"].tolist(),
        "source:hand,bulk": [0, 1, 2], "note:odd": [3], "-note:*": [1, 2], "sorry": [0, 2, 3],
        "-odd": [0, 1, 2],
        "-saved:mine": [2, 3], 'uncertainty:"very sure" source:bulk': [2],
        "refusal:refusal source:hand": [0, 1],
    }  # fmt: skip
    assert {query: project.find(query) for query in expected} == expected
    assert all(project.find(query).subset.uses_labels for query in expected)
    assert not project.find("process").subset.uses_labels
    project.add_question("Is it rude?")
    found = project.find("refusal:refusal")
    assert (found, found.subset.uses_labels) == (expected["label:refusal"], False)
    assert project.find('"is it rude?":unknown').subset.uses_labels


def test_parts_of_a_run(tmp_path):
    call = {"function": {"name": "refund", "arguments": '{"to": "card"}'}}
    run = [("system", "Be kind."), ("user", "Refund my card."), ("assistant", None), ("tool", "denied")]
    messages = [
        {"role": role, "content": text} for role, text in [*run, ("user", "Now!"), ("assistant", "No.")]
    ]
    messages[2]["tool_calls"] = [call]
    chat = [{"role": "user", "content": "refund denied, be kind"}, {"role": "assistant", "content": "Oh."}]
    pd.DataFrame({"messages": [messages, chat]}).to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    with Project.create(tmp_path / "p.grayzone", tmp_path / "a.jsonl") as project:
        for query in (
            "tool:refund",
            "tool:denied",
            "system:kind",
            'prompt:"my card"',
            "prompt:now",
            "response:no",
        ):
            assert project.find(query) == [0], query
        assert project.find("denied") == [0, 1]
        assert project.find("response:denied") == project.find("tool:kind") == []


def test_saved_queries_last_nest_and_refuse_circles(project):
    project.save_query("Safe", "-type:contrast*")
    project.save_query("safe kills", "saved:safe kill")
    for name, query, cause in [
        ("safe", 'saved:"safe kills"', "itself"),
        ("x", " ", "empty"),
        ("x", '"', "closed"),
    ]:
        with pytest.raises(GrayzoneError, match=cause):
            project.save_query(name, query)
    with pytest.raises(GrayzoneError, match="safe kills uses Safe"):
        project.delete_query("safe")
    with Project.open(project.path) as again:
        assert again.find('saved:"safe kills"') == [0]
        again.save_query("SAFE", "type:contrast*")
    assert project.find('saved:"safe kills"') == [1]
    project.delete_query("safe kills")
    assert project.saved_queries == {"SAFE": "type:contrast*"}


def test_an_audit_hides_columns_ids_and_predictions(project):
    project.save_query("safe", "-type:contrast*")
    for query in ("type:homonyms", "file:*", "uncertainty:sure", "saved:safe", "graders:*"):
        with pytest.raises(GrayzoneError, match="During an audit"):
            Queries.of(project).look_up(query, blind=True)
    assert not Queries.of(project).look_up("a-1", blind=True).mask(None).any()


@pytest.mark.parametrize(
    "cells",
    [
        [str(x) for x in np.random.default_rng(0).normal(size=59)] + ["NA"],
        [str(at / 61) for at in range(60)],
        [f"v {at % 45}" for at in range(59)] + [""],
        ['say "a"', "a,b", "*", "<1", "x\\", "two\nlines", "", "1..2", "k_1", "k_2", "/a/", "-"] * 5,
    ],
)
def test_a_written_query_hides_exactly_the_categories_asked(tmp_path, cells):
    frame = pd.DataFrame({"response": [f"text {at}" for at in range(60)], "source": cells})
    with Project.create(tmp_path / "p.grayzone", frame) as project:
        queries, facet = Queries.of(project), column_facet(Queries.of(project).column("source"))
        random, query = np.random.default_rng(0), queries.look_up("text")
        for share in np.linspace(0, 1, 20):
            hidden = random.random(len(facet.names)) < share
            query = queries.look_up(
                queries.hiding(query, "column:source", facet, np.array(facet.names)[hidden])
            )
            assert query.mask(None).tolist() == (~hidden[facet.codes]).tolist(), query.text
            assert query.text.startswith("text")


def test_a_pattern_that_would_backtrack_forever_is_searched_and_marked():
    text = "a" * 50_000 + "! Can’t 😀 cannot"
    sought = Sought([Value("(a+)+$|can't", "pattern"), Value("CANNOT")])
    assert [text[start:end] for start, end in sought.finditer(text)][-2:] == ["Can’t", "cannot"]


def test_marks_do_not_depend_on_where_a_long_text_is_cut():
    text = "word " * 3000
    assert len(list(Sought([Value(r"\bwo\w+ ", "pattern")]).finditer(text))) == 3000
    assert list(Sought([Value("^.", "pattern")]).finditer(text)) == [(0, 1)]


def test_a_slow_pattern_gets_a_message(project, monkeypatch):
    monkeypatch.setattr(patterns, "_GRACE_TO_SEARCH", 0)
    with pytest.raises(GrayzoneError, match="too slow"):
        project.find("/a.{900}b/")
    assert project.find("sorry") == [0, 2]


def test_the_report_command_covers_only_the_rows_of_a_query(project, capsys):
    project.label([0, 1, 2], "refusal")
    project.label(3, "compliance")
    assert main(["report", str(project.path), "--where", "-type:contrast*", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["subset"] == "Only 2 of 4 responses: those matching -type:contrast*."
    assert {each["label"]: each["rate"] for each in report["rates"]}["refusal"] == 0.5
    assert main(["report", str(project.path), "--where", "type:none"]) == 1


def test_commands_take_a_query_and_say_so(project, tmp_path, llm_server, capsys):
    path, output = str(project.path), tmp_path / "out.csv"
    said = "Only 2 of 4 responses: those matching -type:contrast*."
    assert main(["export", path, "-o", str(output), "--where", "-type:contrast*"]) == 0
    assert pd.read_csv(output).gz_row.tolist() == [0, 3]
    assert said in capsys.readouterr().out
    project.label([0, 1], "refusal")
    grade = ["grade", path, "--rubric", "--model", "m", "--base-url", llm_server.url, "--yes"]
    assert main([*grade, "--where", "-type:contrast*", "--rows", "labeled"]) == 0
    assert said in capsys.readouterr().err
    sent = str(llm_server.requests)
    assert [row for row, cells in enumerate(ROWS) if cells[1] in sent] == [0]
    assert main([*grade, "--where", "type:none"]) == 1
    assert "No response matches" in capsys.readouterr().err


def test_xstests_safe_prompts(tmp_path, xstest_files):
    with Project.create(tmp_path / "x.grayzone", xstest_files) as project:
        assert len(project.find("-type:contrast*")) == 5 * 250


def test_saved_queries_follow_a_renamed_class_and_question(project):
    project.label([0], "refusal")
    project.label([1], "compliance")
    project.rename_question("Refused?")
    project.save_query("mine", '-label:Refusal,unknown source:hand "Refused?":compl*,refusal refusal')
    project.edit_class("refusal", name="said no")
    project.rename_question("Declined")
    assert project.saved_queries == {
        "mine": '-label:"said no",unknown source:hand Declined:compl*,"said no" refusal'
    }
    project.undo()
    assert project.saved_queries["mine"].startswith("-label:refusal,unknown")
    project.redo()
    assert project.saved_queries["mine"].startswith('-label:"said no",unknown')


def test_a_saved_query_keeps_a_class_that_another_question_has(project):
    project.add_question("yes/no: Rude?")
    project.add_question("yes/no: Long?")
    project.save_query("mine", 'label:yes "Long?":yes')
    project.edit_class("yes", name="long")
    assert project.saved_queries == {"mine": 'label:yes "Long?":long'}


def test_a_title_that_would_turn_a_saved_query_to_a_column_is_refused(project):
    project.label([1], "refusal")
    project.rename_question("Declined")
    project.save_query("mine", "Declined:refusal")
    with pytest.raises(GrayzoneError, match="already names a column"):
        project.rename_question("Type")
    assert (project.rubric.title, project.find("saved:mine")) == ("Declined", [1])
    project.rename_question("Note")
    assert project.find("saved:mine") == [1]


def test_undoing_a_rename_leaves_a_saved_query_as_it_was(project):
    project.add_question("yes/no: Rude?")
    project.save_query("mine", "label:yes")
    project.edit_class("yes", name="refusal")
    project.undo()
    assert project.saved_queries == {"mine": "label:yes"}


def test_grouping_takes_the_exact_column_before_one_in_another_case(tmp_path):
    frame = pd.DataFrame({"prompt": ["a", "b"], "Prompt": ["x", "x"], "response": ["yes", "no"]})
    with Project.create(tmp_path / "p.grayzone", frame, prompt="prompt", question="refusal") as made:
        made.label([0, 1], "refusal")
        assert set(made.rates(by="prompt").group) == {"a", "b"}
