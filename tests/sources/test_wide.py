from pathlib import Path

import pytest

from grayzone.sources.roles import Roles
from grayzone.sources.table import Table
from grayzone.sources.tables.wide import likely_response_columns, stack_responses


@pytest.mark.parametrize(
    "header",
    ["response_gpt4,response_llama", "gpt4_output,llama_output", "Response (gpt4),Response (llama)"],
)
def test_a_plainly_wide_table_gives_a_row_for_each_model(read, header):
    table = read(f"prompt,{header},response_length\nHi,Yes,,3\n")
    assert table.columns == ["response", "model", "prompt", "response_length"]
    assert table.rows == [["Yes", "gpt4", "Hi", "3"], ["", "llama", "Hi", "3"]]
    assert "a row for each response" in table.remarks[0]


@pytest.mark.parametrize(
    "columns",
    [["response_id", "response_text"], ["gold_answer", "gpt4_answer"], ["output.a", "output.b"], ["a", "b"]],
)
def test_other_names_are_not_taken_for_models(columns):
    assert likely_response_columns(Table(Path("in.csv"), columns, [["x", "y"]])) == []


def test_a_named_response_column_keeps_the_table_as_it_is(read):
    assert len(read("response,a_output,b_output\nx,y,z\n").rows) == 1
    assert len(read("a_output,b_output\ny,z\n", asked=Roles("a_output")).rows) == 1


def test_any_columns_can_be_stacked(read):
    table = stack_responses(read("model,GPT,Llama\nm,Yes,No\n"), ["gpt", "Llama"])
    assert table.columns == ["response", "model", "model (2)"]
    assert table.rows == [["Yes", "GPT", "m"], ["No", "Llama", "m"]]
