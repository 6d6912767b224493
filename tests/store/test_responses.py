import os
import sys

import pytest

from grayzone import GrayzoneError, Project


def test_each_of_many_files_keeps_its_own_name_and_columns(tmp_path, write_csv):
    files = [write_csv([{"response": f"Text {n}", f"extra {n}": "x"}], f"{n}.csv") for n in range(40)]
    with Project.create(tmp_path / "p.grayzone", files) as project:
        found = [(response.file, list(response.cells)) for response in project.responses]
    assert found == [(f"{n}.csv", ["response", f"extra {n}"]) for n in range(40)]


def test_columns_span_files_and_twins_are_found_across_them(tmp_path, write_csv):
    first = write_csv([{"response": "No.", "model": "a"}, {"response": "Yes.", "model": "a"}], "a.csv")
    second = write_csv([{"question": "May I?", "completion": "No."}], "b.csv")
    with Project.create(tmp_path / "p.grayzone", [first, second]) as project:
        responses = project.responses
        assert list(responses.texts) == ["No.", "Yes."]
        assert responses.twins(2).tolist() == [0, 2]
        assert responses.prompts == ["", "", "May I?"]
        assert responses.column("model") == ["a", "a", ""]
        assert responses.other_columns == ["model", "gz_file"]
        with pytest.raises(GrayzoneError, match="no column 'nope'"):
            responses.column("nope")


def test_a_field_with_an_empty_name_keeps_its_cells(tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text('{"": "7", "response": "Hello"}')
    with Project.create(tmp_path / "p.grayzone", source) as project:
        assert project.responses.column("") == ["7"]


def test_rows_beyond_one_page_are_all_read(tmp_path, write_csv):
    texts = [f"Text {n}" for n in range(5003)]
    with Project.create(tmp_path / "p.grayzone", write_csv({"response": text} for text in texts)) as project:
        assert [response.text for response in project.responses] == texts


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such file names")
def test_a_file_name_that_is_not_utf8_is_imported_and_still_protected(tmp_path, write_csv):
    source = write_csv([{"response": "Hello"}], os.fsdecode(b"caf\xe9.csv"))
    with Project.create(tmp_path / "p.grayzone", source) as project:
        assert project.responses[0].file.startswith("caf")
        assert project.export(tmp_path / "out.csv").rows == 1
        with pytest.raises(GrayzoneError, match="input files"):
            project.export(source)
