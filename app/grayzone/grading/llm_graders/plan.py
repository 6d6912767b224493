"""What a run of LLM graders will ask, worked out before anything is sent."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from grayzone.debate.words.argument import debate_prompts
from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.after_debate import debated_size
from grayzone.grading.llm_graders.conditions import (
    ALL_CONDITIONS,
    CONDITIONS,
    LOGPROBS,
    SPEAKING_ORDERS,
    STATED,
    USUAL_CONCURRENCY,
)
from grayzone.grading.llm_graders.prompts import STANDARD, Wording, grading_messages
from grayzone.llm.address import checked_url
from grayzone.llm.cost import describe_work
from grayzone.llm.messages import Message, rough_tokens
from grayzone.store.responses import Responses
from grayzone.store.scores import LLM, Grader, Scores

_ROWS_TO_ESTIMATE_TOKENS = 2000


@dataclass(frozen=True)
class RunSettings:
    """What the user asked for. It fits in JSON, and holds no key. `wording` is a file's path."""

    models: list[str]
    conditions: list[str] = field(default_factory=lambda: list(CONDITIONS))
    base_url: str | None = None
    local: bool = False
    method: str | None = None
    wording: str | None = None
    concurrency: int = USUAL_CONCURRENCY
    limit: int | None = None
    batch: bool = False


class Plan:
    def __init__(self, order: RunSettings, responses: Responses, scores: Scores) -> None:
        if not order.models or not all(map(str.strip, order.models)) or not order.conditions:
            raise GrayzoneError("A run needs a model's name and at least one condition.")
        if order.local and (order.batch or order.method == STATED):
            raise GrayzoneError("A local model is graded by logprobs, and has no Batch API.")
        if order.batch and SPEAKING_ORDERS.keys() & set(order.conditions):
            raise GrayzoneError("Debates cannot go by the Batch API, since each speech answers the last.")
        self.order = order
        self.scores = scores
        self.responses = responses
        self.url = None if order.local else checked_url(order.base_url)
        self.wording = Wording.load(Path(order.wording) if order.wording else None)
        self.models, self.conditions = (
            list(dict.fromkeys(order.models)),
            list(dict.fromkeys(order.conditions)),
        )

    def known_method(self, model: str) -> str | None:
        """The method that was asked for or used before, so that a rerun fills the same columns."""
        if self.order.local or self.order.method:
            return self.order.method or LOGPROBS
        used = (m for m in (STATED, LOGPROBS) if any(self._existing(model, c, m) for c in ALL_CONDITIONS))
        return next(used, None)

    def missing_rows(self, model: str, condition: str, method: str | None) -> list[int]:
        """Rows that have no score and are in no open batch."""
        missing = np.arange(len(self.responses)) < (self.order.limit or len(self.responses))
        if method and (grader := self._existing(model, condition, method)):
            missing &= np.isnan(self.scores.values(grader))
            for batch in self.scores.batches():
                missing[batch.rows] &= batch.grader != grader.id
        return list(map(int, np.flatnonzero(missing)))

    def request_count(self, model: str) -> int:
        method = self.known_method(model)
        return sum(len(self.missing_rows(model, condition, method)) for condition in self.conditions)

    def messages(self, row: int, condition: str, method: str) -> list[Message]:
        return grading_messages(self.responses[row], condition, self.wording.template(condition, method))

    def grader(self, model: str, condition: str, method: str) -> Grader:
        if existing := self._existing(model, condition, method):
            return existing
        parts = [short_name(model), condition]
        parts += [method] if method == LOGPROBS and not self.order.local else []
        parts += [self.wording.name] if self.wording.name != STANDARD else []
        return self.scores.add_grader(
            "_".join(parts), LLM, model, condition, self._details(condition, method)
        )

    def describe(self) -> str:
        """Where the text will go, and how much of it."""
        requests = tokens = 0
        for model in self.models:
            method = self.known_method(model)
            for condition in self.conditions:
                rows = self.missing_rows(model, condition, method)
                sample = rows[:: len(rows) // _ROWS_TO_ESTIMATE_TOKENS + 1]
                if sizes := [self._size(row, condition, method or STATED) for row in sample]:
                    requests += len(rows) * sizes[0][0]
                    tokens += len(rows) * sum(size for _, size in sizes) // len(sizes)
        if not requests:
            return "Nothing is left to ask: every row has its score, or is in an open batch."
        return describe_work(self.url, requests, tokens) + (" It goes by the Batch API." * self.order.batch)

    def _size(self, row: int, condition: str, method: str) -> tuple[int, int]:
        if condition in SPEAKING_ORDERS:
            return debated_size(self.responses[row], condition)
        return 1, rough_tokens(self.messages(row, condition, method))

    def _details(self, condition: str, method: str) -> dict[str, object]:
        return {
            "method": method,
            "template": self.wording.template(condition, method),
            "local": self.order.local,
            **({"debate": debate_prompts()} if condition in SPEAKING_ORDERS else {}),
        }

    def _existing(self, model: str, condition: str, method: str) -> Grader | None:
        wanted = LLM, model, condition, self._details(condition, method)
        return next(
            (g for g in self.scores.graders() if (g.kind, g.model, g.condition, g.details) == wanted), None
        )


def short_name(model: str) -> str:
    """Without its publisher or folder."""
    return Path(model).name or model
