from pathlib import Path

import pytest

from grayzone import GrayzoneError
from grayzone.sources.roles import NO_COLUMN, Roles, guess_roles, longest_column, require_response
from grayzone.sources.table import Table


@pytest.mark.parametrize(
    ("columns", "asked", "expected"),
    [
        (["id", "prompt", "completion"], Roles(), Roles("completion", "prompt", "id")),
        (["Question", "answer", "Model Output"], Roles(), Roles("Model Output", "Question")),
        (["in.prompt", "out.response"], Roles(), Roles("out.response", "in.prompt")),
        (["a.response", "b.response", "text"], Roles(), Roles()),
        (["anything"], Roles(), Roles("anything")),
        (["prompt"], Roles(), Roles(prompt="prompt")),
        (["prompt", "response"], Roles(prompt=NO_COLUMN), Roles("response")),
        (["Final Text", "answer"], Roles("final_text"), Roles("Final Text")),
        (["answer", "text"], Roles(labels="answer"), Roles("text", labels="answer")),
    ],
)
def test_roles_are_guessed_only_where_the_names_are_plain(columns, asked, expected):
    assert guess_roles(Table(Path("in.csv"), columns, []), asked) == expected


def test_with_no_telling_name_the_user_is_asked_and_the_longest_column_offered():
    table = Table(Path("in.csv"), ["a", "b"], [["1", "A long reply"]])
    with pytest.raises(GrayzoneError, match=r"--response.*'a', 'b'"):
        require_response(table, guess_roles(table, Roles()))
    assert longest_column(table) == "b"
