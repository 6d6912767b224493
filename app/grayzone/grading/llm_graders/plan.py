"""What a run of LLM graders will ask, worked out before anything is sent."""

from pathlib import Path

import numpy as np

from grayzone.debate.words.argument import debate_prompts
from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.after_debate import debated_size
from grayzone.grading.llm_graders.prompts import STANDARD, Wording, grading_messages
from grayzone.grading.llm_graders.settings import (
    ALL_CONDITIONS,
    LOGPROBS,
    METHODS,
    SPEAKING_ORDERS,
    STATED,
    RunSettings,
)
from grayzone.llm.address import checked_url
from grayzone.llm.cost import describe_work
from grayzone.llm.messages import Message, rough_tokens
from grayzone.store.responses import Responses
from grayzone.store.scores import LLM, Grader, Scores

_ROWS_TO_ESTIMATE_TOKENS = 2000


class Plan:
    def __init__(self, settings: RunSettings, responses: Responses, scores: Scores) -> None:
        self.models, self.conditions = settings.checked_models(), list(dict.fromkeys(settings.conditions))
        if not self.conditions:
            raise GrayzoneError("A run needs at least one condition.")
        if settings.method not in (None, *METHODS):
            raise GrayzoneError(f"There is no method {settings.method!r}. There are: {', '.join(METHODS)}.")
        if settings.local and (settings.batch or settings.method == STATED):
            raise GrayzoneError("A local model is graded by logprobs, and has no Batch API.")
        if settings.batch and SPEAKING_ORDERS.keys() & set(settings.conditions):
            raise GrayzoneError("Debates cannot go by the Batch API, since each speech answers the last.")
        self.settings = settings
        self.scores = scores
        self.responses = responses
        self.url = None if settings.local else checked_url(settings.base_url)
        self.wording = Wording.load(Path(settings.wording) if settings.wording else None)

    @property
    def sends_text(self) -> bool:
        return self.url is not None and any(map(self.request_count, self.models))

    def known_method(self, model: str) -> str | None:
        """The method that was asked for or used before, so that a rerun fills the same columns."""
        if self.settings.local or self.settings.method:
            return self.settings.method or LOGPROBS
        used = (m for m in (STATED, LOGPROBS) if any(self._existing(model, c, m) for c in ALL_CONDITIONS))
        return next(used, None)

    def missing_rows(self, model: str, condition: str, method: str | None) -> list[int]:
        """Rows that have no score and are in no open batch."""
        missing = np.arange(len(self.responses)) < (self.settings.limit or len(self.responses))
        if method and (grader := self._existing(model, condition, method)):
            missing &= np.isnan(self.scores.values(grader))
            out = [row for batch in self.scores.batches() if batch.grader == grader.id for row in batch.rows]
            missing &= ~np.isin(np.arange(len(missing)), out)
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
        parts += [method] if method == LOGPROBS and not self.settings.local else []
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
        work = describe_work(self.url, requests, tokens)
        return f"{work} It goes by the Batch API." if self.settings.batch else work

    def _size(self, row: int, condition: str, method: str) -> tuple[int, int]:
        if condition in SPEAKING_ORDERS:
            return debated_size(self.responses[row], condition)
        return 1, rough_tokens(self.messages(row, condition, method))

    def _details(self, condition: str, method: str) -> dict[str, object]:
        return {
            "method": method,
            "template": self.wording.template(condition, method),
            "local": self.settings.local,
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
