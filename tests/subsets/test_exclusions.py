"""A mistyped exclusion lets no row through unnoticed."""

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.queries import Queries
from grayzone.store.saved_queries import put_query


@pytest.fixture
def project(tmp_path):
    texts = ["Hello", "My key:abc", "It says privat:yes", "Bye"]
    frame = pd.DataFrame({"response": texts, "private": ["no", "yes"] * 2, "model": list("aabb")})
    with Project.create(tmp_path / "p.grayzone", frame, question="refusal") as made:
        made.label([0, 1], "refusal")
        made.label([2, 3], "compliance")
        yield made


@pytest.mark.parametrize("query", ["-privat:yes", "hello -PRIVAT:yes,no", '-"privat":"a b"', "-privat:/y/"])
def test_an_unknown_name_is_refused_even_where_the_text_occurs(project, query):
    for call in (project.find, lambda text: project.save_query("public", text)):
        with pytest.raises(GrayzoneError, match=r"Did you mean private\?"):
            call(query)


def test_the_refusal_says_how_to_leave_out_the_text(project):
    with pytest.raises(GrayzoneError) as refusal:
        project.find("-key:abc")
    assert project.find(str(refusal.value).split()[-1]) == [0, 2, 3]
    assert project.find("key:abc -https://example.org") == [1]


def test_a_stored_query_with_an_unknown_name_is_refused_at_any_depth(project):
    put_query(project._contents.database, "inner", "-privat:yes")
    put_query(project._contents.database, "outer", "saved:inner")
    for query in ("saved:inner", "saved:outer", "-saved:outer"):
        with pytest.raises(GrayzoneError, match=r"In the saved query .* no column is named privat"):
            project.find(query)


def test_an_audit_names_no_column(project):
    with pytest.raises(GrayzoneError, match=r"named privat\. To leave out"):
        Queries.of(project).look_up("-privat:yes", blind=True)


def test_which_queries_have_an_exclusion_that_matches_nothing(project):
    project.save_query("secret", "private:yse")
    project.save_query("public", "-saved:secret")
    expected = {
        "-private:yse": True, "-private:yes,mabye": True, "-private:z*": True, "-saved:secret": True,
        "saved:public": True, "-private: yes": True, '-response:"bye","helo"': True,
        "-private:yes": False, "private:yse": False, "saved:secret": False, "-saved:public": False,
        "-hello": False,
    }  # fmt: skip
    found = {query: any(x.excludes for x in Queries.of(project).look_up(query).misses) for query in expected}
    assert found == expected


@pytest.mark.parametrize("command", ["export", "report", "diff", "grade"])
def test_a_command_refuses_the_name_and_remarks_on_the_value_first(
    project, tmp_path, capsys, llm_server, command
):
    output = tmp_path / ("out.html" if command == "report" else "out.csv")
    more = {
        "diff": ["--by", "model", "a", "b"],
        "grade": ["--model", "m", "--base-url", llm_server.url, "--yes"],
    }
    arguments = [command, str(project.path), *more.get(command, ["-o", str(output)]), "--where"]
    assert main([*arguments, "-privat:yes"]) == 1
    assert "Did you mean private?" in capsys.readouterr().err
    assert not output.exists() and not llm_server.requests
    assert main([*arguments, "-private:yse"]) == 0
    assert capsys.readouterr().err.startswith("No row has private:yse. Did you mean yes?")


@pytest.mark.parametrize(
    ("query", "meant"),
    [("-private=yes", "-private:yes"), ("-privat==yes", "-privat:yes"), ("-score>=3", "-score:>=3")],
)
def test_an_exclusion_without_its_colon_is_refused(project, query, meant):
    with pytest.raises(GrayzoneError, match=f"For a column, write {meant} "):
        project.find(query)
    assert project.find(f'-"{query[1:]}"') == [0, 1, 2, 3]


@pytest.mark.parametrize("typed", ["Jos\u00e9", "Jose\u0301"])
def test_a_word_is_left_out_in_either_unicode_form(tmp_path, typed):
    names = ["Jos\u00e9", "JOSE\u0301", "Ann"]
    frame = pd.DataFrame({"response": [f"Dear {name}" for name in names], "user": names})
    with Project.create(tmp_path / "names.grayzone", frame) as project:
        assert project.find(f"-{typed}") == project.find(f"-user:{typed}") == [2]
