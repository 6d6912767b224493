"""Every argument of every public call is given wrong values, and only `GrayzoneError` may come of them."""

import inspect
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

import grayzone
import grayzone.debate
from grayzone import GrayzoneError, Project

WRONG = [
    object(),
    None,
    -1,
    float("nan"),
    b"x",
    [[0]],
    {"a": object()},
    np.zeros((2, 2)),
    pd.Series([0.5, None], index=["a", "b"]),
    pd.DataFrame({"a": [1, 2]}),
]
# These are valid for some arguments, and would start slow work.
WRONG_BY_TYPE = ["no such", "", "a\0b", 10**30, []]
SLOW = {"compute_map", "simulate", "bench", "train", "deck"}


def public_calls(project, model):
    owners = [project, project.graders, project.team, project.model, model]
    calls = [
        getattr(owner, name)
        for owner in owners
        for name in dir(owner)
        if not name.startswith("_")
        and name not in ("close", "of", "of_tag")
        and inspect.isroutine(inspect.getattr_static(owner, name))
    ]
    plan = project.audit_plan()
    functions = [grayzone.auroc, grayzone.generate, grayzone.load_model, grayzone.simulate]
    debates = [getattr(grayzone.debate, name) for name in ("bench", "deck", "results", "train")]
    return [*calls, plan.margin, plan.count, project.responses.__getitem__, *functions, *debates]


def test_wrong_values_raise_only_our_error(
    project, sample_rows, write_csv, tmp_path, monkeypatch, llm_server
):
    monkeypatch.chdir(tmp_path)
    frame, source = pd.DataFrame(sample_rows), write_csv(sample_rows)
    project.label(frame.truth[:50])
    project.graders.add_column(frame.truth.rename("judge"))
    usual = {
        **dict.fromkeys(["files", "source", "input"], source),
        **dict.fromkeys(["name", "old_name", "into", "positive", "of"], "refusal"),
        **dict.fromkeys(["rows", "row", "count", "turn", "margin", "index", "limit"], 1),
        **{"by": "model", "first": "alpha", "second": "beta", "truth": "truth", "column": "judge"},
        **{"frame": frame, "table": frame[["id", "truth"]], "people": ["kim"], "base_url": llm_server.url},
    }
    suffixes = {"export": "csv", "apply": "csv", "report": "html", "save": "gzmodel"}
    escaped, tried = {}, 0
    for call in public_calls(project, project.model.save("a.gzmodel")):
        parameters = inspect.signature(call).parameters.values()
        for wrong in parameters:
            is_slow = call.__name__ in SLOW or wrong.name in ("local", "base_url", "scheduler")
            for value in [WRONG[0], *WRONG[4:8]] if is_slow else WRONG + WRONG_BY_TYPE:
                if value is None and wrong.default is not wrong.empty and not wrong.default:
                    continue
                tried += 1
                usual |= dict.fromkeys(
                    ["path", "output", "project", "folder"],
                    Path(f"{tried}.{suffixes.get(call.__name__, 'x')}"),
                )
                needed = [x.name for x in parameters if x.default is x.empty and x.kind != x.VAR_KEYWORD]
                needed += [x.name for x in parameters if x.name in ("base_url", "limit")]
                given = {name: usual.get(name, "x") for name in needed}
                given["records" if wrong.kind == wrong.VAR_KEYWORD else wrong.name] = value
                try:
                    with suppress(GrayzoneError):
                        result = call(**given)
                        if isinstance(result, Project):
                            result.close()
                        elif inspect.isgenerator(result):
                            next(result, None)
                except Exception as error:  # noqa: BLE001 - any other is the fault
                    escaped[f"{call.__name__}({wrong.name}={value!r:.20})"] = repr(error)[:90]
                restore(project)
    assert tried > 2000
    assert not escaped, "\n".join(map(str, escaped.items()))


def restore(project):
    """Take back what a value that happened to be valid did, so that later calls find labels."""
    project.switch_question(project.questions[0])
    while project.classes and "refusal" not in [each.name for each in project.classes] and project.undo():
        pass
