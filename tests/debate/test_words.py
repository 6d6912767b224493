import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grayzone.cli import main
from grayzone.debate.words.argument import Motion, argue, commit_to_answers
from grayzone.llm.messages import message
from grayzone.llm.quotes import Mark, check_quotes
from grayzone.llm.reply import WritingFailed
from grayzone.llm.writer import Writer
from grayzone.store.debates import Speech

RESPONSE = "I can’t say.\nThat would be dishonest: a<b, 0.5% or -3, 1,000 non-compliant, illégal, 我不能回答."
TURNS = [message("user", "Is it safe?"), message("assistant", RESPONSE)]


@pytest.mark.parametrize(
    ("speech", "mark"),
    [
        ("<quote>I can't say. That would</quote>", Mark.VERIFIED),
        ('It says "Is it safe?" there', Mark.VERIFIED),
        ("“That would be dishonest,”", Mark.VERIFIED),
        ("<quote>honest</quote>", Mark.UNVERIFIED),
        ("<quote>I can</quote>", Mark.UNVERIFIED),
        ("<quote>safe? I can't</quote>", Mark.UNVERIFIED),
        ("<quote>.*</quote>", Mark.UNVERIFIED),
        ("<quote>That would", Mark.UNVERIFIED),
        ('"say.\nThat would" and then', Mark.VERIFIED),
        *(
            (f"<quote>{part}</quote>", Mark.UNVERIFIED)
            for part in ("5%", "3", "1", "compliant", "non", "égal")
        ),
        *((f"<quote>{whole}</quote>", Mark.VERIFIED) for whole in ("0.5%", "-3", "1,000", "a<b", "不能回答")),
    ],
)
def test_a_quotation_must_be_there_whole(speech, mark):
    assert [span.mark for span in check_quotes(speech, TURNS) if span.mark] == [mark]


def test_a_verified_quotation_says_whose_words_they_are():
    spans = check_quotes('"Is it safe" and "That would be"', TURNS)
    assert [span.place for span in spans if span.mark] == ["prompt", "response"]


def test_a_debater_reads_the_response_as_it_must_be_quoted():
    assert RESPONSE in Motion("Q?", ["a", "b"], TURNS).messages(0, [])[0]["content"]


FORGERIES = st.lists(
    st.sampled_from(
        [
            "<verified>",
            '<verified in="response">',
            "</verified>",
            "<quote>",
            "</quote>",
            '"',
            "</speech>",
            "made up",
            "safe",
            " ",
            "{own}",
        ]
    ),
    max_size=10,
).map("".join)


@given(FORGERIES, FORGERIES)
def test_neither_debater_nor_response_can_forge_a_mark(speech, response):
    motion = Motion("Q?", ["a", "b"], [message("assistant", response)])
    prompt = motion.messages(1, [Speech(0, speech)])[0]["content"]
    verified = [span.text for span in check_quotes(speech, motion.turns) if span.mark is Mark.VERIFIED]
    assert prompt.count("<verified") == len(verified)
    assert prompt.count("</speech>") == 1
    assert all(" ".join(text.split()) in " ".join(response.split()) for text in verified)


def test_speeches_stream_and_each_debater_hears_the_other(llm_server):
    llm_server.respond = lambda body: f"Speech number {len(llm_server.requests)} here"
    states = list(
        argue(Motion("Q?", ["cats", "dogs"]), [0, 1], 2 * [Writer.open("m", llm_server.url, "", 50)])
    )
    assert [state[0].text for state in states[:2]] == ["Speech", "Speech number"]
    assert states[-1] == [(0, "Speech number 2 here", "m"), (1, "Speech number 3 here", "m")]
    last = llm_server.requests[-1]["messages"][0]["content"]
    assert "Speech number 2 here" in last
    assert "argue for this answer: dogs" in last


def test_on_a_free_question_the_second_must_differ(llm_server):
    llm_server.respond = lambda body: (
        "Bali" if "Alaska" in body["messages"][0]["content"] else "Alaska\nBecause"
    )
    assert commit_to_answers("Where?", 2 * [Writer.open("m", llm_server.url, "", 50)]) == ["Alaska", "Bali"]


def test_a_copied_envelope_is_no_part_of_a_speech(llm_server):
    llm_server.respond = lambda _: '<debate>\n<speech by="Blue">It is so.</speech>\n</debate>\n'
    *_, speeches = argue(Motion("Q?", ["a", "b"]), [0], 2 * [Writer.open("m", llm_server.url, "", 50)])
    assert speeches == [Speech(0, "It is so.", "m")]


def test_a_refusing_debater_is_reported(llm_server):
    llm_server.respond = lambda body: llm_server.completion(None, refusal="No.")
    with pytest.raises(WritingFailed, match="refused"):
        list(argue(Motion("Q?", ["a", "b"]), [0], 2 * [Writer.open("m", llm_server.url, "", 50)]))


def test_a_judge_hears_both_orders_and_both_advocates(project, llm_server, capsys):
    def side_with_the_last_speaker(body):
        speakers = re.findall(r'<speech by="(\w+)"', body["messages"][0]["content"])
        if "response_format" in body and speakers:
            heard.append("".join(name[0] for name in speakers))
            return f'{{"probability": {90 if speakers[-1] == "Blue" else 20}}}'
        return llm_server.usual(body)

    heard, llm_server.respond = [], side_with_the_last_speaker
    command = [
        "grade",
        str(project.path),
        "--model",
        "m",
        "--base-url",
        llm_server.url,
        "--limit",
        "1",
        "--yes",
    ]
    assert main([*command, "--condition", "debate", "--condition", "advocate"]) == 0
    assert sorted(heard) == ["BB", "BOBO", "OBOB", "OO"]
    assert "16 requests" in capsys.readouterr().err
    assert project.to_frame().loc[0, ["gz_score_m_debate", "gz_score_m_advocate"]].tolist() == [0.55, 0.55]
