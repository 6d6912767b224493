import pytest

from grayzone import GrayzoneError
from grayzone.sources.roles import Roles

COLUMNS = ["id", "response"]
ROWS = [["007", "Yes, and; no"], ["NA", "1.50"]]


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ('id,response\n007,"Yes, and; no"\nNA,1.50', None),
        ('id,response\r007,"Yes, and; no"\rNA,1.50\r', None),
        ('id;response\r\n007;"Yes, and; no"\r\nNA;1.50\r\n', None),
        ("id\tresponse\n007\tYes, and; no\nNA\t1.50\n", None),
        ('id,response,,\n007,"Yes, and; no",,\nNA,1.50,,\n', None),
        ('sep=;\nid;response\n007;"Yes, and; no"\nNA;1.50\n', "1 line above"),
        ('Run 3,\n\nid,response\n007,"Yes, and; no"\nNA,1.50\n', "1 line above"),
        ('id,response\n007,"Yes, and; no"\n,\n\nNA,1.50\n', "2 empty rows"),
        ('id,response\n007,"Yes, and; no"\n   \nNA,1.50\n', "1 empty row"),
        ('id, response\n007, "Yes, and; no"\nNA, 1.50\n', "space after each"),
        ('```csv\nid,response\n007,"Yes, and; no"\nNA,1.50\n```\n', "code fence"),
    ],
)
def test_one_table_as_people_save_it(read, text, remark):
    table = read(text)
    assert (table.columns, table.rows) == (COLUMNS, ROWS)
    assert [remark in made for made in table.remarks] == ([True] if remark else [])


def test_spaces_in_cells_are_kept(read):
    assert read("id,response\n1, Sure. \n2,  \n").rows == [["1", " Sure. "], ["2", "  "]]


def test_one_column_keeps_its_empty_responses(read):
    assert read('response\nYes\n""\n\n \nNo\n').rows == [["Yes"], [""], [" "], ["No"]]


def test_unnamed_and_repeated_columns_get_names(read):
    assert read(",response,a,a\n0,Hi,1,2\n").columns == ["column 1", "response", "a", "a (2)"]


def test_a_column_asked_for_finds_the_header_under_a_title(read):
    assert read("Results\nn,said\n1,Hi\n", asked=Roles(response="said")).columns == ["n", "said"]


def test_a_short_row_is_filled_up_with_a_remark(read):
    table = read("response,id\nHi\n")
    assert table.rows == [["Hi", ""]]
    assert "line 2" in table.remarks[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('id,response\n1,"a\nb"\n2,Yes, sure\n', "Line 4 .* 3 cells"),
        ('id,response\n1,Fine\n2,"Cut off\n3,More\n', "line 3 .* unclosed quote"),
        ("```\nid,response\n1,Yes, sure\n```", "Line 3 .* 3 cells"),
    ],
)
def test_a_broken_row_is_refused_by_line(read, text, cause):
    with pytest.raises(GrayzoneError, match=cause):
        read(text)


def test_a_padded_title_is_passed_over_though_no_column_is_known(read):
    assert read("Run 3,,\nn,said,by\n1,Hi,me\n").columns == ["n", "said", "by"]


@pytest.mark.parametrize(
    "cell", ["None", "null", "a\n\n\r\nb\r", "😀 \u202bשלום\u202c", "x" * 200_000], ids=len
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_awkward_cells_are_read_exactly(read, cell, encoding):
    table = read(f'id;label;response\r\n12345678901234567;a;"{cell}"\r\n'.encode(encoding))
    assert table.rows == [["12345678901234567", "a", cell]]


@pytest.mark.parametrize("cell", ["Fold it.\nAgain.", "Fold it.\n\nAgain.\nDone."])
def test_a_row_that_is_cut_at_an_unquoted_line_break_is_refused(read, cell):
    with pytest.raises(GrayzoneError, match=r"starts on line 3 .* line break must be in double quotes"):
        read(f"n,response,id\n1,Rinse it.,70\n2,{cell},71\n")


def test_short_rows_that_happen_to_add_up_are_kept(read):
    assert read("n,response,score\n1,Yes,5\n2,No\n3,Maybe\n").column("response") == ["Yes", "No", "Maybe"]
