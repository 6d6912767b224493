"""The graders that have not read some rows, and what it would cost to have them do so."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from grayzone.grading.llm_graders.after_debate import debated_usage
from grayzone.grading.llm_graders.forms import Form
from grayzone.llm.address import is_loopback
from grayzone.llm.conditions import SPEAKING_ORDERS
from grayzone.llm.cost import Size, Usage
from grayzone.llm.prices import price_of
from grayzone.llm.settings import Llm
from grayzone.store.response import Response
from grayzone.store.responses import Responses
from grayzone.store.scores import COLUMN, LLM, Grader, Scores
from grayzone.strings import counted

_ROWS_MEASURED = 300


@dataclass(frozen=True)
class Unread:
    """A grader that lacks `count` rows. Only an LLM has `tokens`, and `dollars` if its price is known."""

    name: str
    count: int
    tokens: int | None = None
    dollars: float | None = None

    def __str__(self) -> str:
        said = f"The grader {self.name} has not read {counted(self.count, 'new row')}."
        if self.tokens is None:
            return said
        said += f" That takes about {self.tokens:,} input tokens"
        if not self.dollars:
            return said + (
                ", at a price that you have not given." if self.dollars is None else ", and is free."
            )
        return said + (
            f", for about ${self.dollars:,.2f}." if self.dollars >= 0.005 else ", for under a cent."
        )


def unread_by(
    graders: Sequence[Grader],
    informing: Collection[int],
    new: Sequence[Response],
    responses: Responses,
    scores: Scores,
) -> list[Unread]:
    """Return the graders that lack some of the `new` rows. An LLM's earlier rubrics do not count."""
    in_use = [each for each in graders if each.stored[0].id in informing]
    found = []
    for grader in graders:
        if grader.follows_rubric and grader not in in_use and any(x.model == grader.model for x in in_use):
            continue
        lacking = [(each, rows) for each in grader.stored if (rows := _lacking(each, new, scores))]
        count = len({row.row for _, rows in lacking for row in rows})
        if count and grader.kind == LLM and "template" in grader.details:
            usages = [usage for each, rows in lacking for usage in _usages(each, rows, responses)]
            costs = [cost for usage in usages if (cost := _dollars(usage)) is not None]
            dollars = sum(costs) if len(costs) == len(usages) else None
            found.append(Unread(grader.name, count, sum(usage.size.tokens for usage in usages), dollars))
        elif count:
            found.append(Unread(grader.name, count))
    return found


def _lacking(grader: Grader, new: Sequence[Response], scores: Scores) -> list[Response]:
    if grader.kind == COLUMN:
        return [row for row in new if not row.cells.get(grader.column, "").strip()]
    graded = scores.rows_graded(grader, new[0].row)
    return [row for row in new if row.row not in graded]


def _usages(grader: Grader, rows: list[Response], responses: Responses) -> Iterator[Usage]:
    """Yield each LLM's usage for these rows, as estimated from a sample of them."""
    form, sample = Form(grader.condition, grader.details, responses), rows[:: len(rows) // _ROWS_MEASURED + 1]
    # A server's name only tells whether it is on this machine, and one that was not recorded may not be.
    servers = grader.details.get("servers", [None if grader.details["local"] else "unknown"])
    urls = [server and f"https://{server}" for server in servers]
    judge = Llm(grader.model, urls[0])
    debaters = list(map(Llm, grader.details.get("debaters", [grader.model]), urls[1:] or urls * 2))
    if form.condition in SPEAKING_ORDERS:
        asked = [usage for row in sample for usage in debated_usage(form, row, judge, debaters)]
    else:
        asked = [Usage(judge, Size.of(form.messages(row)), form.format.usual_tokens) for row in sample]
    for llm in {usage.llm for usage in asked}:
        own = [usage for usage in asked if usage.llm == llm]
        total = Usage(llm, Size.together(x.size for x in own), sum(x.written for x in own))
        yield total.times(len(rows) / len(sample))


def _dollars(usage: Usage) -> float | None:
    model, url = usage.llm
    if url and (price := price_of(model)):
        return (usage.size.tokens * price.input + usage.written * price.output) / 1e6
    return 0.0 if url is None or is_loopback(url) else None
