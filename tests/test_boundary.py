"""The window and the commands reach the core's workflows only as a script does.

Ruff's rule SLF keeps them off the underscore attributes. This keeps them off everything that is not listed.
"""

import ast
import re
from pathlib import Path

import pytest

import grayzone

PACKAGE = Path(grayzone.__file__).parent
GROUPS = ("graders", "model", "team")
OPEN = {"cli", "gui", "errors", "strings", "arrays", "progress", "atomic", "home"}
# Besides these and constants, nothing of the core may be imported. A workflow belongs on `Project` instead.
ALLOWED = {
    "the public interface": {*grayzone.__all__, "bench", "deck", "train"},
    "the groups of calls": {
        "Auditing", "Debates", "Exports", "FileState", "GraderViews", "Imports", "Labels", "MapCalls",
        "Predictions", "Queries", "Rates", "Rubrics", "Selections", "TeamViews", "handle_on",
        "ThemeCalls",
        "NoteCalls",
        "ColumnCalls",
        "Readout",
    },
    "results and settings, to show or to fill in": {
        "Agreement", "Answers", "AurocTable", "Difference", "Estimate", "Facet", "GraderResult", "LabelClass",
        "LlmSettings", "Map", "Mark", "Message", "Motion", "Preview", "PublicSet", "Region", "Response",
        "Responses", "RowLabels", "RunSettings", "Source", "SourceFile", "Span", "Speech", "Stage", "Summary",
        "Truth", "Waiting", "Wording", "Grader", "GraderReport", "Opinion", "Price", "Rubric", "Example",
        "Basis", "Citation", "Size", "Turn",
        "Highlight", "NotTextError", "RepeatedRows", "Found", "Query", "Sought", "Subset",
        "Contrast", "Finding", "ListedRegion", "Llm", "Overview",
        "Graded", "Note", "NoteSettings", "RowTexts", "TextMap", "TextSource",
        "Tags", "TagAnswers", "checked_tags", "class_named",
        "Correlation", "Figure", "Change", "Comparison", "Moves", "PartlyCovered", "Sides",
        "Board", "Theme", "Joined", "News",
        "Branch", "Only", "Picks", "Pointer", "Table",
        "Pair", "Scale", "kind_named",
        "MeanRatings", "WinRates", "TagRates", "Unit", "QuestionKind",
        "Trend", "TrendLine",
    },
    "wording, coloring and marking what is shown": {
        "as_numbers", "category_color", "check_quotes", "column_facet", "comparison_table",
        "describe_destination", "describe_generation", "facets",
        "one_tag_facet", "lie_table", "next_speakers", "quote_pattern", "opinion_facet", "quotable_turns",
        "search_pattern", "parts_of", "is_split_by_turn", "whole_transcript",
        "families", "verified_in", "debaters_of", "describe_debates", "who_argued", "without_open_quote",
        "read_period", "ranking_table", "unit_of", "win_rate_cell", "win_rate_in_words",
    },
    "defaults and places": {
        "checked_url", "download_folder", "is_project", "presets", "save_key", "standard_source",
        "usual_grouping", "usual_positive", "usual_url", "price_of", "remember_price", "first_classes",
    },
    "what needs no project": {
        "Played", "Round", "Scoreboard", "Settings", "accuracies", "create_demo", "download_files", "points",
        "ask_question_of_meaning", "leave_question_of_meaning", "write_sample", "results", "rounds", "speak",
        "kind_and_title", "split_tags", "offer_for_doubt", "offer_for_refusal", "picks_in",
        "Deck", "Findings", "Sitting", "dealing", "read_deck", "results_folder", "study_kind",
        "compile_umap", "holds_code", "installation",
    },
}  # fmt: skip


def core_imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names if each.name.startswith("grayzone."))
        elif isinstance(node, ast.ImportFrom):
            top, *below = (node.module or "grayzone").split(".")
            if node.level or (top == "grayzone" and OPEN.isdisjoint(below[:1])):
                yield from (each.name for each in node.names)


def forbidden(source):
    allowed = set().union(*ALLOWED.values())
    return [
        name
        for name in core_imports(source)
        if name not in allowed and not (name.isupper() and name[0] != "_")
    ]


@pytest.mark.parametrize("folder", ["cli", "gui"])
def test_only_listed_names_of_the_core_are_imported(folder):
    found = {str(path): forbidden(path.read_text("utf-8")) for path in (PACKAGE / folder).rglob("*.py")}
    assert len(found) > 10
    assert {name: names for name, names in found.items() if names} == {}


def test_the_check_sees_workflows_and_underscore_names():
    source = (
        "from grayzone.estimating.summary import Summary, summarize, _LIMIT\nimport grayzone.store.database"
    )
    assert forbidden(source) == ["summarize", "_LIMIT", "grayzone.store.database"]


def test_all_that_looks_public_is_in_the_manual(project):
    manual = (Path(__file__).parents[1] / "docs/scripting.md").read_text("utf-8")
    for prefix, holder in {"": project, **{f"{x}.": getattr(project, x) for x in GROUPS}}.items():
        names = {name for name in dir(holder) if name[0] != "_"} - {"of", "of_tag", "offer", *GROUPS}
        assert [x for x in sorted(names) if not re.search(rf"[`.]{prefix}{x}\b", manual)] == []
