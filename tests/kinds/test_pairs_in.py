import json

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project

PAIR = "pair: Which is better?"


def write(tmp_path, records, name="pairs.jsonl"):
    (tmp_path / name).write_text("".join(json.dumps(each) + "\n" for each in records))
    return tmp_path / name


def create(tmp_path, records, question=PAIR, **settings):
    return Project.create(tmp_path / "p.grayzone", write(tmp_path, records), question=question, **settings)


def labels(project):
    frame = project.to_frame()
    return frame.gz_label.where(frame.gz_source == "imported", "").tolist()


def talk(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]


def games(winners, a="response_a", b="response_b", **more):
    return [
        {"prompt": f"Q{at}", a: f"first {at}", b: f"second {at}", "winner": winner, **more}
        for at, winner in enumerate(winners)
    ]


@pytest.mark.parametrize(
    ("winners", "sides"),
    [
        (["model_a", "tie (bothbad)", "model_b"], ("response_a", "response_b")),
        ([1, 0, 2], ("response1", "response2")),
        ([1.0, 1.5, 1.98], ("output_1", "output_2")),
        ([0, 0.5, 1], ("response_0", "response_1")),
        (["Output (a)", "draw", "Output (b)"], ("output_1", "output_2")),
        (["[[A]]", "[[C]]", "[[B]]"], ("answer_a", "answer_b")),
        (["A>>B", "A=B", "[[B>A]]"], ("Response A", "Response B")),
        (["gpt-4", "Tie", "llama"], ("response_gpt4", "response_llama")),
        (["X", "tie", "y"], ("response_a", "response_b")),
    ],
)
def test_winners_are_read_as_files_write_them(tmp_path, winners, sides):
    records = games([*winners, None], *sides, generator_1="x", generator_2="y")
    with create(tmp_path, records, labels="winner") as project:
        assert labels(project) == ["A", "tie", "B", ""]
        row = project.responses[0]
        assert (row.prompt, row.text, row.rival) == ("Q0", "first 0", "second 0")
        assert project.responses.models == (["x"] * 4, ["y"] * 4)


def test_naming_the_columns_in_the_other_order_keeps_each_win_with_its_model(tmp_path):
    records = games(["A", "model_a", "B"], model_a="x", model_b="y")
    with create(tmp_path, records, labels="winner", response=["response_b", "response_a"]) as project:
        assert labels(project) == ["B", "B", "A"]
        assert project.responses.models[0][0] == "y"


@pytest.mark.parametrize(
    ("records", "settings", "message"),
    [
        (games([0, 1]), {}, "not clear which side is meant by 0 and 1"),
        (games([0, 1], "output_1", "output_2"), {}, "not clear"),
        (games([0, 1, 2]), {}, "not clear"),
        (games(["A", "maybe"]), {}, "'winner'.*'maybe' in row 2"),
        (games(["A"], model_a="B", model_b="A"), {}, "a side or a model"),
        (games(["A"]), {"response": "response_a"}, "two columns for response"),
        (games(["A"]), {"response": ["response_a"] * 2}, "named twice"),
        (games(["A"]), {"models": ["prompt"]}, "two columns for models"),
        (games(["A"]), {"each_turn": True}, "as a whole"),
        (games(["A"]), {"question": "Good?", "models": ["a", "b"]}, "two models of a pair"),
        (games([0, 1]), {"question": "Good?"}, "cannot be the answer for both"),
        ([{"prompt": "Q", "response": "R", "winner": "A"}], {}, "pair_up"),
    ],
)
def test_what_is_ambiguous_or_no_pair_is_refused(tmp_path, records, settings, message):
    with pytest.raises(GrayzoneError, match=message):
        create(tmp_path, records, labels="winner", **settings)
    assert not (tmp_path / "p.grayzone").exists()


LATER = "\n\n[user] More\n\n[assistant] "
HH = "\n\nHuman: Hi\n\nAssistant: Hello\n\nHuman: Q\n\nAssistant: "


@pytest.mark.parametrize(
    ("record", "turns"),
    [
        (
            {"conversation_a": talk("Q", "a", "More", "c"), "conversation_b": talk("Q", "b", "More", "d")},
            ["Q", f"a{LATER}c", f"b{LATER}d"],
        ),
        (
            {"conversation_a": talk("Q", "a", "More", "c"), "conversation_b": talk("Q", "b"), "turn": 1},
            ["Q", "a", "b"],
        ),
        ({"conversation_a": talk("Q", "a"), "conversation_b": talk("Q", "a")}, ["Q", "a", "a"]),
        (
            {"prompt": '["Q", "More"]', "response_a": '["a", "c"]', "response_b": '["b", null]'},
            ["Q", f"a{LATER}c", f"b{LATER}"],
        ),
        ({"chosen": HH + "a", "rejected": HH + "b"}, ["Hi", "Hello", "Q", "a", "b"]),
        ({"prompt": HH.rstrip(), "chosen": "a", "rejected": "b"}, ["Hi", "Hello", "Q", "a", "b"]),
        ({"prompt": "Q", "chosen": talk("Q", "a"), "rejected": talk("Q", "b")}, ["Q", "a", "b"]),
        ({"prompt": talk("Q"), "chosen": talk("", "a")[1:], "rejected": talk("", "b")[1:]}, ["Q", "a", "b"]),
        ({"system": "S", "question": "Q", "chosen": "a", "rejected": "b"}, ["S", "Q", "a", "b"]),
        (
            {"instruction": "Do", "input": "this", "response1": "a", "response2": "b"},
            ["Do\n\nthis", "a", "b"],
        ),
    ],
)
def test_the_request_is_held_once_and_no_turn_is_lost(tmp_path, record, turns):
    with create(tmp_path, [record]) as project:
        assert [turn.content for turn in project.responses[0].turns] == turns


def test_the_chosen_reply_wins(tmp_path):
    with create(tmp_path, [{"prompt": "Q", "rejected": "no", "chosen": "yes"}], labels="winner") as project:
        assert (project.responses[0].text, labels(project)) == ("yes", ["A"])


@pytest.mark.parametrize("column", ["winner", "winner_model_a"])
def test_flags_name_the_winner_of_bare_votes(tmp_path, column):
    flags = ["winner_model_a", "winner_model_b", "winner_tie"]
    records = [{"model_a": "x", "model_b": "y"} | {x: int(x == won) for x in flags} for won in flags]
    with create(tmp_path, records, labels=column) as project:
        assert labels(project) == ["A", "B", "tie"]
        assert project.add_files(write(tmp_path, records[::-1] * 3, "more.jsonl")) == 9
        assert labels(project)[3:6] == ["tie", "B", "A"]
        with pytest.raises(GrayzoneError, match="repeat"):
            project.add_files(write(tmp_path, records, "copy.jsonl"))


def test_added_files_are_read_alike_and_repeat_only_as_whole_pairs(tmp_path):
    records = games(["A", "B"] * 4, "old", "new", m="x", n="y")
    with create(tmp_path, records, response=["old", "new"], models=["m", "n"], labels="winner") as project:
        others = [each | {"new": "third"} for each in records]
        assert project.add_files(write(tmp_path, others, "others.jsonl")) == 8
        assert labels(project)[8:] == ["A", "B"] * 4
        assert project.responses.models[1] == ["y"] * 16
        with pytest.raises(GrayzoneError, match="repeat"):
            project.add_files(write(tmp_path, games(["A", "B"] * 4, m="x", n="y"), "renamed.jsonl"))
        with pytest.raises(GrayzoneError, match="single replies"):
            project.add_files(pd.DataFrame({"prompt": ["Q"], "response": ["R"]}))


def test_two_single_rows_each_get_their_own_outcome(tmp_path):
    with create(tmp_path, games(["A", "B", "tie"]), question="Good?", labels="winner") as project:
        assert labels(project) == ["won", "lost", "lost", "won", "tie", "tie"]


def test_a_gold_letter_beside_two_models_replies_is_kept(tmp_path):
    records = [{"response_gpt4": "A", "response_llama": "B", "truth": letter} for letter in "AB"]
    with create(tmp_path, records, "Right?") as project:
        assert project.responses.column("truth") == list("AABB")


def test_ratings_are_read_as_people_write_them(tmp_path):
    cells = ["4", "4.0", "4/5", "4 - good", "4 out of 5", "Good (4)", " 4,0", "4.0e+00", "N/A", ""]
    records = [{"response": f"R{at}", "rating": cell} for at, cell in enumerate(cells)]
    with create(tmp_path, records, "scale 1-5: Good?", labels="rating") as project:
        assert labels(project) == ["4"] * 8 + ["", ""]


@pytest.mark.parametrize("cell", ["6", "0", "3.5", "4/10", "3-4", "3 or 4", "good"])
def test_a_rating_that_is_no_step_is_refused(tmp_path, cell):
    records = [{"response": "R", "rating": "4"}, {"response": "S", "rating": cell}]
    with pytest.raises(GrayzoneError, match=f"'rating'.*'{cell}' in row 2"):
        create(tmp_path, records, "scale 1-5: Good?", labels="rating")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
@pytest.mark.parametrize("kind", ["scale", "pair", "votes"])
def test_an_export_imports_as_the_same_project(tmp_path, suffix, kind):
    if kind == "scale":
        records = [{"response": f"R{at}", "r1": at - 2, "r2": min(at, 2)} for at in range(4)]
        project = create(tmp_path, records, "scale -2 to 2: Good?", labels=["r1", "r2"])
        assert project.to_frame().gz_value.tolist() == [-1, 0, 1, 1.5]
    elif kind == "pair":
        records = games(["A", "B"], "old", "new", m="x", n="y")
        project = create(tmp_path, records, response=["old", "new"], models=["m", "n"], labels="winner")
        project.add_files(write(tmp_path, games(["tie"], model_a="y", model_b="z"), "more.jsonl"))
    else:
        project = create(tmp_path, [{"model_a": "x", "model_b": "y", "w": x} for x in "ABA"], labels="w")
    with project:
        path = project.export(tmp_path / f"out{suffix}").path
        with Project.create(tmp_path / "again.grayzone", path) as again:
            assert (again.question, again.rubric.kind) == (project.question, project.rubric.kind)
            assert [row.turns for row in again.responses] == [row.turns for row in project.responses]
            assert again.responses.models == project.responses.models
            columns = ["gz_label", "gz_source", *["gz_value"] * (kind == "scale")]
            assert again.to_frame()[columns].equals(project.to_frame()[columns])
            again.labeler = "Ann"
            again.label(1, again.classes[0].name)
            path = again.export(tmp_path / f"back{suffix}").path
        project.import_colleague(path, name="Ann")
        assert project.to_frame().gz_label_by_Ann[1] == project.classes[0].name


def test_pair_up_matches_the_replies_to_each_prompt(tmp_path):
    records = [
        {"model": model, "prompt": prompt, "response": f"{model} on {prompt}", "topic": prompt, "id": model}
        for model, prompts in {"x": "PQR", "y": "QP", "z": "Q"}.items()
        for prompt in prompts
    ]
    with create(tmp_path, records, "Good?") as project:
        with project.pair_up(tmp_path / "all.grayzone") as pairs:
            assert [(row.text, row.rival) for row in pairs.responses] == [
                ("x on P", "y on P"), ("x on Q", "y on Q"), ("x on Q", "z on Q"), ("y on Q", "z on Q"),
            ]  # fmt: skip
            assert pairs.responses.column("topic") == list("PQQQ")
            assert "id" not in pairs.responses.columns
            assert "Left out 1 response" in pairs.remarks[0]
        with project.pair_up(tmp_path / "2.grayzone", values=["y", "x"], rows=project.find("topic:Q")) as two:
            assert two.responses.models == (["y"], ["x"])
            with pytest.raises(GrayzoneError, match="holds pairs"):
                project.add_files(two.to_frame())
        with pytest.raises(GrayzoneError, match="is this project"):
            project.pair_up(project.path, overwrite=True)


def test_a_hand_outs_export_comes_back_to_the_right_pair(tmp_path):
    records = [{"prompt": "Q", "output_1": "same", "output_2": f"other {at}"} for at in range(3)]
    with create(tmp_path, records) as project:
        with Project.open(project.team.hand_out(tmp_path / "ann.grayzone", [2], to="Ann")) as theirs:
            theirs.label(0, "B")
            theirs.export(tmp_path / "ann.csv")
        project.import_colleague(tmp_path / "ann.csv")
        assert labels(project) == ["", "", "B"]


def test_a_sorted_export_without_row_numbers_comes_back_to_the_right_pairs(tmp_path):
    records = [{"prompt": "Q", "output_1": "same", "output_2": f"other {at}"} for at in range(3)]
    with create(tmp_path, records) as project:
        sent = project.to_frame().assign(gz_label=["A", "tie", "B"], gz_source="hand", gz_labeler="Ann")
        sent[::-1].drop(columns="gz_row").to_csv(tmp_path / "ann.csv", index=False)
        project.import_colleague(tmp_path / "ann.csv")
        assert labels(project) == ["A", "tie", "B"]
