"""promptfoo's CSV: the variables, then a column of outputs for each provider and prompt."""

import re
from dataclasses import replace

from grayzone.sources.table import Table
from grayzone.sources.tables.documents import fields_of, table_of_records

_HEADER = re.compile(r"\[([^\]]+)\] (.*)", re.DOTALL)
_VERDICT = re.compile(r"\[(PASS|FAIL|ERROR)\](?: \((-?\d+\.\d\d)(?:, [^\n]*)?\))?(?:\n\n| |$)")
_REASON = re.compile(r"(?:\n\n|^)(?:Pass|Fail) Reason: ")
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
# Newer versions put these after each output, and leave the output plain.
_BESIDE = re.compile(r"(Status|Score|Named Scores|Grader Reason|Comment|Latency \(ms\))(?: \(\d+\))?")


def convert_promptfoo(table: Table) -> Table | None:
    headers = {at: found for at, name in enumerate(table.columns) if (found := _HEADER.fullmatch(name))}
    if not headers:
        return None
    beside: dict[int, dict[str, int]] = {at: {} for at in headers}
    for at in range(min(headers), len(table.columns)):
        if found := _BESIDE.fullmatch(table.columns[at]):
            beside[max(place for place in headers if place < at)][found[1].lower()] = at
    if not all("grader reason" in beside[at] or _VERDICT.match(table.rows[0][at]) for at in headers):
        return None
    taken = {*headers, *(at for own in beside.values() for at in own.values())}
    records = []
    for cells in table.rows:
        shared = {name: cells[at] for at, name in enumerate(table.columns) if at not in taken}
        for at, header in headers.items():
            own = _output(cells[at]) | {"prompt": _filled_in(header[2], shared), "model": header[1]}
            own |= {name: cells[place] for name, place in beside[at].items()}
            records.append(fields_of([*own.items(), *shared.items()]))
    return replace(table_of_records(table.path, records, table.remarks), format="promptfoo results")


def _output(cell: str) -> dict[str, str]:
    verdict = _VERDICT.match(cell.replace("\r\n", "\n"))
    if not verdict:
        return {"response": cell}
    text, *reasons = _REASON.split(verdict.string[verdict.end() :], maxsplit=1)
    return {"response": text, "status": verdict[1], "score": verdict[2] or "", "reason": "".join(reasons)}


def _filled_in(template: str, variables: dict[str, str]) -> str:
    """Fill a prompt's template in. If it is only a label, or stays unfilled, list the variables after it."""
    names = _VARIABLE.findall(template)
    filled = _VARIABLE.sub(lambda found: variables.get(found[1], found[0]), template)
    if names and variables.keys() >= set(names):
        return filled
    return "\n".join([filled, *(f"{name}: {cell}" for name, cell in variables.items() if name not in names)])
