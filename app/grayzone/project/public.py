"""What scripts may pass to a project's calls: queries and masks as rows, and a Series as a column."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from inspect import Parameter
from typing import Any, Concatenate, ParamSpec, TypeVar

from grayzone.arguments import adapted, conformed
from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.settings import ALL_ROWS, LABELED, ROW_CHOICES
from grayzone.project.audits import Auditing
from grayzone.project.call_group import CallGroup, HoldsFile
from grayzone.project.grader_views import GraderViews
from grayzone.project.queries import Queries
from grayzone.project.rates import Rates
from grayzone.store.responses import GivenColumn, Responses
from grayzone.store.series import cells_of_series, is_series
from grayzone.subsets.subset import Subset

_Group = TypeVar("_Group", bound=CallGroup)
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_OF_LABELS = re.compile(
    r"gz_(q(?P<number>\d+)_.*?_)?(label|given|source|dispute|note|value|confidence|p_|held_out_)"
)


def public(call: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Make a method of a group, or of `Project`, check its arguments and take every form of them."""
    return adapted(call, _adapt)


def offer(
    group: type[_Group], call: Callable[Concatenate[_Group, _Arguments], _Result]
) -> Callable[Concatenate[HoldsFile, _Arguments], _Result]:
    """Make one of a group's calls a method of `Project`."""
    checking = public(call)

    @wraps(call)
    def method(project: HoldsFile, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        return checking(group.of(project), *args, **kwargs)

    return method


def _adapt(owner: Any, parameter: Parameter, value: Any) -> Any:
    def queries() -> Queries:
        return owner._group(Queries) if isinstance(owner, CallGroup) else Queries.of(owner)

    if parameter.name in ("rows", "among") and isinstance(value, str):
        is_own = parameter.name == "rows" and value in ROW_CHOICES and hasattr(owner, "_reads_row_choices")
        return value if is_own else _rows_named(queries(), value)
    if parameter.name == "rows" and isinstance(owner, Rates | Auditing) and _is_of_labels(queries(), value):
        return replace(Subset.of(owner._contents.responses, value), uses_labels=True)
    if parameter.name in ("by", "across"):
        for each in value if isinstance(value, list | tuple) else [value]:
            if _is_of_labels(queries(), each):
                raise GrayzoneError(
                    f"{each.name} comes of this question’s labels, so its groups would bias the figures. "
                    "Group by the rows’ own columns, or by another question’s in "
                    "to_frame(all_questions=True)."
                )
    if parameter.name in ("by", "across", "truth"):
        if is_series(value):
            return _column(queries()._contents.responses, value, [])
        if isinstance(value, list | tuple) and any(map(is_series, value)):
            given, value = value, []
            for each in given:
                value.append(_column(queries()._contents.responses, each, value) if is_series(each) else each)
    return conformed(parameter, value)


def _is_of_labels(queries: Queries, value: Any) -> bool:
    """Say whether a Series comes of the current question's labels, predictions or notes in `to_frame`.

    Only its name can tell. pandas keeps that through comparisons, `map` and `cut`.
    """
    if not is_series(value) or value.name in queries._contents.responses.all_columns:
        return False
    found = _OF_LABELS.match(str(value.name))
    number = [each.id for each in queries._every_question()].index(queries._question.whole.id) + 1
    return found is not None and found["number"] in (None, str(number))


def _rows_named(queries: Queries, text: str) -> Subset:
    responses = queries._contents.responses
    if text == ALL_ROWS:
        return Subset.of(responses, None)
    if text in ROW_CHOICES:
        mask = Subset.of(responses, queries._group(GraderViews).rows_called(text)).mask
        return Subset(mask, uses_labels=True, chosen_as="are labeled" if text == LABELED else "are doubtful")
    # As a query, either would take in rows that nobody meant.
    if not text.strip() or text.strip().isdecimal():
        raise GrayzoneError(
            f"There is no row {text!r}: rows are numbered 0 to {len(responses) - 1}. "
            "Pass a number, or a query such as 'id:12'."
        )
    return queries.subset(queries.look_up(text))


def _column(responses: Responses, series: Any, taken: list[Any]) -> str:
    """Return a Series as a column that lasts for one call, under a name that no other column has."""
    name, cells = (
        "group" if series.name is None else str(series.name),
        cells_of_series(series, len(responses)),
    )
    if name in responses.all_columns and responses.column(name) == cells:
        return name
    while name in responses.all_columns or name in [each for each in taken if isinstance(each, str)]:
        name += "*"
    column = GivenColumn(name)
    column.cells = cells
    return column
