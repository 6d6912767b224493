"""How results look at a prompt and in a notebook: a few lines of text, with their tables and charts."""

import re
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from grayzone.strings import counted, is_right_to_left, spelled_out

if TYPE_CHECKING:
    import jinja2
    import pandas as pd

_Class = TypeVar("_Class", bound=type)

_MOST_CHARACTERS, _MOST_ON_A_PAGE, _MOST_IN_A_CELL = 500, 3000, 600
_MOST_LINES, _MOST_COLUMNS = 40, 16
# A terminal would obey control characters, and could not encode half an emoji.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class View(NamedTuple):
    """What a notebook shows below a result's text. The `charts` are those of the report."""

    tables: Sequence["pd.DataFrame"] = ()
    charts: Sequence[object] = ()


def displayed(cls: _Class) -> _Class:
    """Give a class a short repr and an HTML display. Put it above `dataclass`.

    The text is from `_brief()`, or else `str`. Any tables and charts are from `_view()`.
    """

    def text(result: Any) -> str:
        return str(result._brief() if hasattr(result, "_brief") else result)

    def as_text(result: Any) -> str:
        return f"<{cls.__name__}: {_shortened(text(result), _MOST_CHARACTERS)}>"

    def as_html(result: Any) -> str:
        return _page(text(result), result._view() if hasattr(result, "_view") else View())

    for name, method in {"__repr__": as_text, "_repr_html_": as_html}.items():
        setattr(cls, name, method)
    return cls


def with_chart(frame: "pd.DataFrame", chart: Callable[["pd.DataFrame"], object]) -> "pd.DataFrame":
    """Have a notebook show a chart with a frame. It stays a plain DataFrame, and its copies have none."""

    def as_html() -> str | None:
        # A frame that was edited in place no longer fits its chart, and pandas shows it.
        if frame.empty or not frame.equals(original):
            return type(frame)._repr_html_(frame)  # type: ignore[attr-defined, no-any-return]
        said = [frame.attrs.get("conclusion", ""), *frame.attrs.get("remarks", ())]
        return _page(" ".join(said).strip(), View([frame], [chart(frame)]))

    original = frame.copy()
    object.__setattr__(frame, "_repr_html_", as_html)
    return frame


def table_of(columns: Sequence[str], lines: Sequence[Sequence[object]]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(lines, columns=list(columns))


def templates() -> "jinja2.Environment":
    """Return the HTML templates, which escape all that is put into them."""
    import jinja2

    loader = jinja2.FunctionLoader(lambda name: files("grayzone.resources").joinpath(name).read_text("utf-8"))
    found = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    found.filters |= {"counted": counted, "right_to_left": is_right_to_left}
    return found


def _page(text: str, view: View) -> str:
    tables = [
        {
            "columns": table.columns[:_MOST_COLUMNS],
            "lines": [list(map(_cell, line)) for line in _corner(table).itertuples(index=False)],
            "size": table.shape if _corner(table).shape != table.shape else None,
        }
        for table in view.tables
        if len(table)
    ]
    template = templates().get_template("display.html")
    page = template.render(text=_shortened(text, _MOST_ON_A_PAGE), tables=tables, charts=view.charts)
    return spelled_out(page, _UNPRINTABLE)


def _corner(table: "pd.DataFrame") -> "pd.DataFrame":
    return table.iloc[:_MOST_LINES, :_MOST_COLUMNS]


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else _shortened(str(value), _MOST_IN_A_CELL)


def _shortened(text: str, most: int) -> str:
    return spelled_out(text if len(text) <= most else f"{text[: most - 1]}…", _UNPRINTABLE)
