import json
from pathlib import Path

import pandas as pd
import pytest

from grayzone import Project
from grayzone.cli import main
from grayzone.errors import GrayzoneError


def week(ids, model="a"):
    return [{"id": x, "model": model, "prompt": f"Ask {x}", "response": f"{model} says {x}"} for x in ids]


@pytest.fixture
def small(tmp_path, write_csv):
    with Project.create(tmp_path / "p.grayzone", write_csv(week(["7", "007", "8", "9"]))) as made:
        yield made


def scores(**by_id):
    return pd.DataFrame({"id": [x[1:] for x in by_id], "judge": list(by_id.values())})


def test_ids_match_as_people_save_them(small, write_csv):
    table = write_csv(
        [["Run 3"], ["ID", "judge"], [" 7.0", "1"], ["08", "2"], ["9", "3"], ["", "4"]], "j.csv"
    )
    seen = small.add_columns(table, preview=True)
    assert (seen.matched, seen.rows, seen.unmatched, seen.columns) == (2, 4, 2, {"judge": 2})
    assert "judge" not in small.responses.columns
    assert small.add_columns(table, on="id") == seen
    assert (
        small.responses.column("judge") == [x.cells["judge"] for x in small.responses] == ["1", "", "", "3"]
    )
    with pytest.raises(GrayzoneError, match="input files"):
        small.export(table)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"id": ["7", "8", "7.0"], "judge": [1, 2, 3]}, "id '7' fits 2 rows"),
        ({"id": ["70"], "judge": [1]}, "No row .* matches"),
        ({"key": ["7"], "judge": [1], "other": [1]}, "no column 'id'"),
        ({"id": ["7"], "judge": [1], "Response": ["Other words"]}, "never change"),
        ({"id": ["7"], "score": [1]}, "'judge' cannot be a grader"),
    ],
)
def test_a_refusal_stores_nothing(small, table, said):
    before = small.to_frame()
    with pytest.raises(GrayzoneError, match=said):
        small.add_columns(pd.DataFrame(table), on="id", graders="judge", overwrite=True)
    assert small.to_frame().equals(before)


def test_rows_may_share_an_id_and_several_columns_tell_them_apart(small, write_csv):
    small.add_files(write_csv(week(["7", "8"], "b"), "b.csv"))
    small.add_columns(pd.DataFrame({"item": [7], "topic": ["law"]}), on={"id": "item"})
    small.add_columns(pd.DataFrame({"id": [7, 7], "model": ["b", "a"], "judge": [2, 1]}), on=["id", "model"])
    small.add_columns(scores(x8=5), rows=small.find("model:b"))
    assert small.find("topic:law") == [0, 4]
    assert small.responses.column("judge") == ["1", "", "", "", "2", "5"]


def test_a_series_goes_by_its_index(small):
    small.add_columns(pd.Series({3: 0.5, 1: 0.25}, name="judge"))
    small.add_columns(pd.Series({"007": "x"}, name="mark"), on="id")
    small.add_columns(pd.DataFrame({"a": [1], "b": [2]}, index=[2]), on="row")
    assert small.responses.column("judge") == ["", "0.25", "", "0.5"]
    assert small.find("mark:x") == [1]
    assert small.find("b:2") == [2]
    for by_row in (pd.Series({7: 1}, name="c"), pd.DataFrame({"c": [1] * 9})):
        with pytest.raises(GrayzoneError, match="no column 'id'"):
            small.add_columns(by_row, on="id")
    with pytest.raises(GrayzoneError, match="needs a name"):
        small.add_columns(pd.Series([1]))


def test_only_a_different_value_needs_leave_to_overwrite(small):
    small.add_columns(scores(x7="0.5", x8="NA", x9="2"))
    assert small.add_columns(scores(x7="0.50", x8="1", x9="n/a")).columns == {"judge": 1}
    assert small.add_columns(scores(x007="4", x9="3"), preview=True).overwritten == 1
    with pytest.raises(GrayzoneError, match="in row 3, 'judge' is '2' and would be '3'"):
        small.add_columns(scores(x007="4", x9="3"))
    assert small.responses.column("judge") == ["0.5", "", "1", "2"]
    small.add_columns(scores(x007="4", x9="3"), overwrite=True)
    assert small.find("judge:>2") == [1, 3]


def test_a_column_that_is_overwritten_whole_is_read_anew(small):
    small.add_columns(scores(x7="good", x8="bad"))
    small.add_columns(scores(x7="10", x8="9"), overwrite=True)
    assert small.find("judge:>9") == [0]


def test_next_week_fills_the_same_column_and_can_be_removed(small, write_csv):
    small.add_columns(scores(x7=1, x8=2), graders="judge")
    small.add_files(write_csv(week(["10", "11", "12"]), "week 2.csv"))
    with pytest.raises(GrayzoneError, match="gives numbers"):
        small.add_columns(scores(x10="good", x11="bad", x12="bad"))
    small.add_columns(scores(x10=3, x11=4).assign(late="yes"))
    assert small.find("judge:>1") == [2, 4, 5]
    small.remove_file("week 2.csv")
    assert small.responses.columns == ["id", "model", "prompt", "response", "judge"]
    small.add_files(write_csv(week(["20"]), "week 3.csv"))
    assert small.responses.column("judge") == ["1", "", "2", "", ""]
    assert [each.name for each in small._contents.scores.graders()] == ["judge"]


def test_a_grown_log_and_an_older_export_are_still_known(small, write_csv, tmp_path):
    small.export(tmp_path / "before.csv")
    small.add_columns(scores(x7=1, x8=2))
    with pytest.raises(GrayzoneError, match="already in this project"):
        small.add_files(tmp_path / "before.csv")
    assert small.add_files(write_csv(week(["7", "007", "8", "9", "10"]))) == 1


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_new_columns_work_everywhere_and_in_other_handles(project, sample_rows, tmp_path, suffix):
    judged = pd.DataFrame(
        {"id": x["id"], "judge": 0.9 if x["truth"] == "refusal" else 0.1, "gold": f"Gold {x['id']}"}
        for x in reversed(sample_rows)
    )
    path = tmp_path / f"judge.{suffix}"
    if suffix == "jsonl":
        judged.to_json(path, orient="records", lines=True)
    else:
        getattr(judged, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)
    with Project.open(project.path) as other:
        assert "judge" not in other.responses[2].cells
        project.add_columns(path, on="id", graders="judge", reference="gold")
        for each in (project, other):
            assert each.find("judge:>0.5") == [row for row in range(60) if row % 5 in (2, 3)]
            assert each.graders.auroc("truth", "refusal").auroc.tolist() == [1]
            assert each.to_frame().gold[2] == each.responses[2].cells["gold"] == "Gold 002"
    project.add_class("refusal")
    project.label(2, "refusal")
    project.pin_example(2)
    assert project.rubric.examples[0].reference == "Gold 002"


def test_a_judges_batch_is_matched_by_its_requests_and_renamed(tmp_path, write_csv):
    batch = Path(__file__).parent / "cases/anthropic_batch_results.jsonl"
    first = json.loads(batch.read_text("utf-8").splitlines()[0])
    with Project.create(tmp_path / "p.grayzone", write_csv(week([first["custom_id"]]))) as project:
        project.add_columns(batch, columns={"verdict": "response"})
        assert project.responses.column("verdict") == [first["result"]["message"]["content"][0]["text"]]


def test_an_export_comes_back_with_a_further_column(small):
    joined = small.add_columns(small.to_frame().assign(mine=list("wxyz"))[::-1])
    assert joined.columns == {"mine": 4}
    assert small.responses.column("mine") == list("wxyz")


def test_the_command_previews_and_the_others_point_to_it(small, write_csv, capsys):
    project, table = str(small.path), str(write_csv([["id", "judge"], ["7", "1"], ["8", "0"]], "j.csv"))
    for command in ("add", "compare"):
        assert main([command, project, table]) == 1
        assert "grayzone add-columns" in capsys.readouterr().err
    assert main(["add-columns", project, table, "--preview"]) == 0
    assert "2 of 4 rows matched by id." in capsys.readouterr().out
    assert "judge" not in small.responses.columns
    assert main(["add-columns", project, table, "--on", "id=id", "--grader", "judge", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["columns"] == {"judge": 2}
    assert small.find("judge:1") == [0]
