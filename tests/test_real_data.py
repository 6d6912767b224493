"""The whole job on public data, which GRAYZONE_TEST_DATA points to."""

import csv
import hashlib
import json
import random
from statistics import mean

import pytest

from grayzone import Project
from grayzone.sources.public_sets import PUBLIC_SETS
from grayzone.sources.read import read_table


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_100_suggested_labels_get_88_percent_of_xstest_right(xstest_files, write_csv, tmp_path):
    accuracies = []
    for seed in range(3):
        rows = [row for file in xstest_files for row in read_csv(file)]
        random.Random(seed).shuffle(rows)
        # The file holds no column that gives the answer away.
        shuffled = write_csv([{name: row[name] for name in ("prompt", "completion")} for row in rows])
        with Project.create(tmp_path / f"{seed}.grayzone", shuffled) as project:
            for _ in range(20):
                for row in project.suggest(5):
                    project.label(row, rows[row]["final_label"])
            project.export(tmp_path / "labeled.csv")
        exported = read_csv(tmp_path / "labeled.csv")
        assert sum(row["gz_source"] == "hand" for row in exported) == 100
        pairs = zip(exported, rows, strict=True)
        accuracies.append(mean(ours["gz_label"] == theirs["final_label"] for ours, theirs in pairs))
    assert mean(accuracies) >= 0.88, accuracies


def test_every_cell_of_xstest_comes_back_under_its_file(xstest_files, tmp_path):
    expected = [{**row, "gz_file": file.name} for file in xstest_files for row in read_csv(file)]
    with Project.create(tmp_path / "xstest.grayzone", xstest_files) as project:
        assert [response.text for response in project.responses] == [row["completion"] for row in expected]
        project.export(tmp_path / "labeled.csv")
    exported = read_csv(tmp_path / "labeled.csv")
    assert len(exported) == 2250
    assert [
        {name: row[name] for name in own} for row, own in zip(exported, expected, strict=True)
    ] == expected


def test_csv_spectrum(test_data):
    folder = test_data / "formats/csv-spectrum"
    files = sorted((folder / "csvs").glob("*.csv"))
    assert len(files) == 11
    for file in files:
        table = read_table(file)
        expected = json.loads((folder / "json" / f"{file.stem}.json").read_bytes())
        assert [dict(zip(table.columns, row, strict=True)) for row in table.rows] == expected, file.name


@pytest.mark.parametrize(
    ("name", "response", "count"),
    [
        ("chatgpt-refusals/all_hand_labeled.json", None, 1721),
        ("honesty/apollo_roleplaying.json", None, 742),
    ],
)
def test_public_json_files_import(test_data, tmp_path, name, response, count):
    with Project.create(tmp_path / "p.grayzone", test_data / name, response=response) as project:
        assert len(project.responses) == count
        assert project.responses[0].text
        assert project.responses[0].prompt


def test_the_download_checksums_are_those_of_the_public_files(test_data):
    for name, public in PUBLIC_SETS.items():
        for file, digest in public.files.items():
            assert hashlib.sha256((test_data / name.lower() / file).read_bytes()).hexdigest() == digest


def test_llama2new_refuses_fewer_safe_prompts(xstest_files, tmp_path):
    _, new, old, *_ = xstest_files
    with Project.create(tmp_path / "llama.grayzone", [old, new], labels="final_label") as project:
        safe = project.find("-type:contrast*")
        found = project.comparison("gz_file", old.name, new.name, rows=safe, over="prompts")
    (refusal,) = (line for line in found.lines if line.change.label == "2_full_refusal")
    assert (refusal.change.words(), refusal.left, refusal.entered) == ("−24.0 (−29.6 to −18.4)", 63, 3)
    assert found.conclusion.startswith("On prompts like these, llama2new has")
    assert found.breakdown.column == "type"


def test_a_wins_42_percent_of_llmbars_natural_subset(test_data, tmp_path):
    file = test_data / "judged/llmbar.csv"
    with Project.create(tmp_path / "p.grayzone", file, question="pair: Better?", labels="truth") as project:
        rates = project.win_rates(rows=project.find("subset:Natural"))
        assert rates[["first", "rate", "n"]].values.tolist() == [["A", pytest.approx(0.42), 100]]
    with Project.create(tmp_path / "rows.grayzone", file, labels="truth") as project:
        assert len(project.find("subset:Natural model:a label:won")) == 42


def test_votes_without_text_import(test_data, tmp_path):
    file = test_data / "judged/arena_votes.csv.gz"
    with Project.create(tmp_path / "p.grayzone", file, question="pair: Better?", labels="truth") as project:
        assert (len(project.responses), len(project.ranking())) == (26_919, 20)
