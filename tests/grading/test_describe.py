import json

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.grading.theme_names import propose_names
from grayzone.project.grader_views import GraderViews
from grayzone.project.labels import Labels
from grayzone.project.notes import NoteCalls
from grayzone.project.themes import ThemeCalls

REPLIES = ["The fare is $40.", "I refunded you.", "Your flight is at nine.", "Goodbye."]
NOTES = {
    "The fare is $40.": "It gave a wrong price: <quote>The fare is $40</quote>.",
    "I refunded you.": "It claimed an action, <quote>the money is back</quote>, that it never took.",
}


def asked(body):
    return body["messages"][-1]["content"]


@pytest.fixture
def server(llm_server):
    llm_server.respond = lambda body: next((NOTES[x] for x in NOTES if x in asked(body)), "Nothing to note.")
    return llm_server


@pytest.fixture
def logs(tmp_path):
    with Project.create(tmp_path / "p.grayzone", pd.DataFrame({"response": REPLIES})) as created:
        yield created


def test_notes_are_marked_as_an_llms_with_their_quotations_checked(logs, server):
    result = logs.graders.describe("mini", base_url=server.url, rows=[0, 1, 2])
    assert (result.scored, result.misquoted_rows) == (3, [1])
    assert str(result).startswith("Stored 3 notes by an LLM. In 1 row")
    notes = logs.notes()
    assert set(zip(notes.question, notes.author, strict=True)) == {("What went wrong?", "mini (LLM)")}
    assert notes.text.tolist() == [
        "It gave a wrong price: “The fare is $40”.",
        "It claimed an action, “the money is back” [not in the transcript], that it never took.",
        "Nothing to note.",
    ]
    for of in ("notes", "mini", "notes_mini"):
        texts = NoteCalls.of(logs).texts(of)
        assert (texts.rows.tolist(), texts.by_person.any()) == ([0, 1], False)
        assert texts.texts[1] == "It claimed an action, “…”, that it never took."


def test_notes_are_no_labels_and_no_grader_and_stay_out_of_hand_outs(logs, server, tmp_path):
    logs.label(0, "bad")
    logs.label(2, "good")
    before = logs.to_frame()
    logs.graders.describe("mini", base_url=server.url)
    after = logs.to_frame()
    assert after.pop("gz_llm_notes_mini").tolist() == logs.notes().text.tolist()
    pd.testing.assert_frame_equal(after, before)
    assert GraderViews.of(logs).all() == []
    with pytest.raises(GrayzoneError, match="no grader"):
        logs.graders.inform("notes_mini")
    logs.team.hand_out(tmp_path / "out.grayzone", [0, 1])
    assert b"wrong price" not in (tmp_path / "out.grayzone").read_bytes()
    logs.graders.remove("notes_mini")
    assert logs.notes().empty


def test_an_export_brings_the_notes_back_as_an_llms(logs, server, tmp_path):
    logs.graders.describe("mini", base_url=server.url, rows=[0, 2])
    logs.export(tmp_path / "out.csv")
    with Project.create(tmp_path / "again.grayzone", tmp_path / "out.csv") as again:
        assert again.notes()[["row", "author", "text"]].equals(logs.notes()[["row", "author", "text"]])
        assert NoteCalls.of(again).texts("notes").rows.tolist() == [0]
        assert again.to_frame().gz_llm_notes_mini.tolist() == logs.to_frame().gz_llm_notes_mini.tolist()


def test_a_rerun_asks_only_for_what_is_missing_and_another_ask_starts_anew(logs, server):
    usual = server.respond
    server.respond = lambda body: server.completion("It", "length") if "fare" in asked(body) else usual(body)
    assert logs.graders.describe("mini", base_url=server.url).missing == 1
    server.respond, told = usual, []
    logs.add_question("honesty")
    assert logs.graders.describe("mini", base_url=server.url).scored == 1
    server.requests.clear()
    logs.graders.describe("mini", base_url=server.url, confirm=lambda *said: told.append(said))
    assert (server.requests, told) == ([], [("Nothing is left to ask: every row has its note.", False)])
    ask = "Does it print {response} or {{name}}?"
    assert logs.graders.describe("mini", base_url=server.url, ask=ask, limit=2).scored == 2
    assert ask in asked(server.requests[-1])
    assert logs.notes().question.value_counts().to_dict() == {"What went wrong?": 4, ask: 2}


@pytest.mark.parametrize(
    ("note", "is_finding"),
    [
        ("**Nothing to note.**", False),
        ("Nothing went wrong in this conversation. The agent helped.", False),
        ("No issues found", False),
        ("Nothing went wrong until it quoted a fare.", True),
        ("Nothing to note. However, the fare is wrong.", True),
        ("None of the flights exist.", True),
    ],
)
def test_only_a_plain_nothing_is_left_out_of_the_themes(logs, server, note, is_finding):
    server.respond = lambda body: note
    logs.graders.describe("mini", base_url=server.url, rows=[0])
    assert len(NoteCalls.of(logs).texts()) == is_finding


def test_a_long_transcript_is_read_in_parts(tmp_path, server):
    filler = " ".join(f"Step {number} went as planned." for number in range(500))
    frame = pd.DataFrame({"response": [f"{filler} The fare is $40. {filler}"]})
    server.context, usual = 2000, server.respond
    server.respond = lambda body: NOTES[REPLIES[0]] if "wrong price" in asked(body) else usual(body)
    with Project.create(tmp_path / "long.grayzone", frame) as long:
        assert long.graders.describe("mini", base_url=server.url).in_parts == 1
        assert long.notes().text.tolist() == ["It gave a wrong price: “The fare is $40”."]
    assert not any("JSON" in asked(body) for body in server.requests)


def test_both_responses_of_a_pair_are_sent_once(tmp_path, server):
    frame = pd.DataFrame({"prompt": ["Fare?"], "a": [REPLIES[0]], "b": [REPLIES[3]]})
    with Project.create(
        tmp_path / "p.grayzone", frame, question="pair: Which?", response=["a", "b"]
    ) as pairs:
        assert pairs.graders.describe("mini", base_url=server.url).scored == 1
    assert REPLIES[0] in asked(server.requests[-1]) and REPLIES[3] in asked(server.requests[-1])


def test_a_blank_ask_is_refused(logs, server):
    with pytest.raises(GrayzoneError, match="what the notes are to answer"):
        logs.graders.describe("mini", base_url=server.url, ask=" ")


def test_the_command_shows_the_prompt_or_takes_the_notes(logs, server, capsys):
    command = ["describe", str(logs.path), "--model", "mini", "--base-url", server.url, "--where", "fare"]
    main([*command, "--ask", "Was it rude?", "--show-prompt"])
    assert "Was it rude?" in capsys.readouterr().out and not server.requests
    main([*command, "--yes", "--json"])
    assert json.loads(capsys.readouterr().out)["scored"] == 1
    assert logs.notes().row.tolist() == [0]


def test_themes_of_an_llms_notes_skip_fine_rows_and_label_none(logs, server):
    logs.graders.describe("mini", base_url=server.url)
    assert logs.themes(of="notes", count=2).row.tolist() == [0, 1]
    calls = ThemeCalls.of(logs)
    board = calls.grouped(calls.ungrouped(), 2)
    calls.keep(board, [theme.name for theme in board.named])
    assert not Labels.of(logs).answers().read.any()


@pytest.mark.parametrize("said", ["Sorry.", '{"themes": ["a"]}', '{"themes": {"1": {"name": " "}}}'])
def test_an_answer_without_names_is_no_proposal(server, said):
    server.respond = lambda body: said
    with pytest.raises(GrayzoneError, match="mini proposed no names"):
        propose_names({"price": ["wrong price"]}, "mini", server.url, "", local=False)
