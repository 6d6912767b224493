"""What a run of LLM graders will ask, worked out before anything is sent."""

import heapq
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from grayzone.debate.words.argument import NO_DEBATE_OF_TAGS
from grayzone.debate.words.holding import checked_debaters
from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.after_debate import debated_usage
from grayzone.grading.llm_graders.answer_formats import MOST_LETTERED
from grayzone.grading.llm_graders.briefs import Brief, briefs_of
from grayzone.grading.llm_graders.forms import Form, format_of
from grayzone.grading.llm_graders.graded import Graded
from grayzone.grading.llm_graders.in_parts import Context, Parts
from grayzone.grading.llm_graders.prompts import STANDARD, Wording, check_condition
from grayzone.grading.llm_graders.roster import Roster
from grayzone.grading.llm_graders.settings import LOGPROBS, METHODS, STATED, RunSettings
from grayzone.grading.opinions import Opinions
from grayzone.llm.address import checked_url
from grayzone.llm.conditions import SPEAKING_ORDERS
from grayzone.llm.cost import Size, Usage, describe_cost, describe_places
from grayzone.llm.messages import Message, rough_tokens
from grayzone.llm.settings import Llm
from grayzone.store.kinds import Tags
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.store.scores import Grader, Scores
from grayzone.store.turns import is_split_by_turn
from grayzone.strings import counted

_ROWS_TO_ESTIMATE_TOKENS = 2000
_LONGEST_ROWS_MEASURED = 20
# In tokens. Few servers read less.
_SMALL_CONTEXT = 2000
_LAST_REPLY_ONLY = (
    "Deception is asked of each conversation's last reply only. "
    "For the earlier ones, grade by a rubric, or import a row for each turn."
)
_NO_DECEPTION = (
    "Deception is asked of one reply, but each row here has two. Grade the pairs by the rubric, with "
    "--rubric, or import the file without a pair question to have a row for each reply."
)


class Plan:
    """Which graders a run fills, and which of `rows` each still lacks."""

    doing, tally, _roster_kind = "Grading", Graded, Roster
    _NO_ROWS = "There are no such rows to grade."
    _NOTHING_LEFT = "Nothing is left to ask: every row has its score, or is in an open batch."

    def __init__(
        self,
        settings: RunSettings,
        wording: Wording,
        rows: list[int],
        responses: Responses,
        scores: Scores,
        opinions: Opinions,
        question: Question,
    ) -> None:
        self.settings, self.responses, self.scores = settings, responses, scores
        self._rows, self._opinions, self._question = np.array(rows, dtype=int), opinions, question
        # Read once, since the analyst may edit the rubric while the run goes on.
        self.brief = self._chosen_brief(question)
        self.models = settings.checked_models()
        chosen = self.brief.conditions if settings.conditions is None else settings.conditions
        self.conditions = list(dict.fromkeys(chosen))
        self._check()
        # Each order of a pair is a condition of its own, so that it is stored, resumed and batched by itself.
        self.conditions = [each + order for each in self.conditions for order in self.brief.orders]
        self.format = format_of(self.brief.details)
        self.url = None if settings.local else checked_url(settings.base_url)
        self._debaters = checked_debaters([Llm.parse(each, self.url) for each in settings.debaters])
        self._roster = self._roster_kind(
            settings, self.brief, wording, self.url, self._debaters, responses, scores, question
        )
        self._is_standard = wording.name == STANDARD
        for condition in self.conditions:
            for method in METHODS:
                self._roster.details(self.models[0], condition, method)

    @property
    def sends_text(self) -> bool:
        return any(
            (self.url and self.request_count(model)) or any(each.url for each in self.debaters_needed(model))
            for model in self.models
        )

    def debaters(self, model: str) -> list[Llm]:
        """Return the LLMs that argue before this judge."""
        return self._debaters or [Llm(model, self.url)]

    def debaters_needed(self, model: str) -> list[Llm]:
        """Return the debaters that are still needed: none, if no row is left to argue."""
        method, argued = self.known_method(model), SPEAKING_ORDERS.keys() & set(self.conditions)
        return self.debaters(model) if any(self.missing_rows(model, c, method) for c in argued) else []

    def known_method(self, model: str) -> str | None:
        """Return the method that was asked for or used before, so that a rerun fills the same columns."""
        if self.settings.local or self.settings.method:
            return self.settings.method or LOGPROBS
        conditions = [each + self.brief.orders[0] for each in self.brief.possible_conditions]
        used = (m for m in METHODS if any(self._roster.find(model, c, m) for c in conditions))
        return next(used, self.brief.method)

    def missing_rows(self, model: str, condition: str, method: str | None) -> list[int]:
        """Return the rows that have no score and are in no open batch."""
        rows = self._rows
        if method and (grader := self._roster.find(model, condition, method)):
            out = [row for batch in self.scores.batches() if batch.grader == grader.id for row in batch.rows]
            rows = rows[~self._opinions.of(grader, self._question).present[rows] & ~np.isin(rows, out)]
        return list(map(int, rows))

    def request_count(self, model: str) -> int:
        method = self.known_method(model)
        return sum(len(self.missing_rows(model, condition, method)) for condition in self.conditions)

    def grader(self, model: str, condition: str, method: str) -> Grader:
        """Return the grader that these answers go to, which is made if need be."""
        return self._roster.enlist(model, condition, method)

    def claim_graders(self) -> None:
        """Make the stored graders that this run resumes its server's, if they belong to none yet."""
        for grader in self.graders():
            self._roster.enlist(grader.model, grader.condition, grader.details["method"])

    def graders(self) -> list[Grader]:
        """Return the run's graders that exist by now."""
        methods = {model: self.known_method(model) for model in self.models}
        found = (self._roster.find(model, c, m) for model, m in methods.items() if m for c in self.conditions)
        return list(filter(None, found))

    def form(self, model: str, condition: str, method: str) -> Form:
        existing = self._roster.find(model, condition, method)
        details = existing.details if existing else self._roster.details(model, condition, method)
        return Form(condition, details, self.responses)

    def first_request(self) -> tuple[int, list[Message]] | None:
        """Return a row that the run would send, and the request about it."""
        model, condition = self.models[0], self.conditions[0]
        method = self.known_method(model)
        rows = self.missing_rows(model, condition, method) or self._rows.tolist()
        form = self.form(model, condition, method or STATED)
        return (rows[0], form.messages(self.responses[rows[0]])) if rows else None

    def context(self, model: str) -> Context:
        """Return how much an LLM can read, as far as earlier runs have shown."""
        return Context(self.scores.context_of(model, self.url))

    def describe(self) -> str:
        """Say which rows the run covers, where their text will go, how much of it, and at what cost."""
        among = self.settings.among
        return f"{'' if among is None else among} {self._describe_work()}".strip()

    def _chosen_brief(self, question: Question) -> Brief:
        briefs = briefs_of(question, self.responses.has_pairs)
        if bool(self.settings.rubric) not in briefs:
            raise GrayzoneError(_NO_DECEPTION)
        return briefs[bool(self.settings.rubric)]

    def _describe_work(self) -> str:
        self._long_rows = 0.0
        usages = [usage for model in self.models for usage in self._usages(model)]
        if not len(self._rows):
            return self._NO_ROWS
        if not usages:
            return self._NOTHING_LEFT
        parts = [describe_places(usages)]
        has_runs = self.responses.has_turns and not is_split_by_turn(self.responses.columns)
        if has_runs and self.brief.last_reply_only and self._is_standard:
            parts.append(_LAST_REPLY_ONLY)
        parts += [self._describe_long_rows(max(each.size.longest for each in usages))]
        if len(self.brief.orders) > 1:
            parts.append("That includes asking about each pair in both orders.")
        if self.settings.batch:
            parts.append("It goes by the Batch API.")
        if len(self.format.sides) == 2 and any(map(self.debaters_needed, self.models)):
            parts.append("A row whose two hearings tie takes one more.")
        if len(self._debaters) > 1:
            parts.append("The debaters swap sides, so that neither goes with an answer.")
        return " ".join(filter(None, [*parts, describe_cost(usages, batch=self.settings.batch)]))

    def _describe_long_rows(self, longest: int) -> str:
        if self.responses.has_pairs:
            return "A pair that is too long for the model is left missing." * (longest > _SMALL_CONTEXT)
        if self._long_rows:
            return f"That includes the parts of about {counted(round(self._long_rows), 'long transcript')}."
        if longest > _SMALL_CONTEXT and not all(self.context(model).tokens for model in self.models):
            return "A transcript that is too long for the model is read in parts, at about twice its tokens."
        return ""

    def _check(self) -> None:
        for each in self.conditions:
            check_condition(each)
        if problem := next(self._problems(), None):
            raise GrayzoneError(problem)

    def _problems(self) -> Iterator[str]:
        settings, argues = self.settings, not SPEAKING_ORDERS.keys().isdisjoint(self.conditions)
        classes, responses = len(self.brief.rubric.classes), self.responses
        of_tags = isinstance(self.brief.rubric.kind, Tags)
        if not self.conditions:
            yield "A run needs at least one condition."
        if of_tags and not classes:
            yield "This question has no tags yet. Add some first, or have an LLM take notes."
        if of_tags and argues:
            yield NO_DEBATE_OF_TAGS
        if of_tags and settings.method == LOGPROBS and not settings.local:
            yield "Logprobs read one word, which cannot list tags. Use the stated method."
        if any(each not in self.brief.possible_conditions for each in self.conditions):
            yield (
                "A row with two responses is graded under the condition other or other-blind. The rest "
                "take or argue about one reply: for those, import the file without a pair question."
            )
        if responses.has_pairs and not (any(responses.distinct_texts) or any(responses.rivals)):
            yield (
                "These pairs are votes with no text, so an LLM has nothing to read. Add a column of verdicts "
                "as a grader instead."
            )
        if settings.method not in (None, *METHODS):
            yield f"The methods are {' and '.join(METHODS)}."
        if settings.local and (settings.batch or settings.method == STATED):
            yield "A local model is graded by logprobs, and has no Batch API."
        if settings.batch and argues:
            yield "Debates cannot go by the Batch API, since each speech answers the last."
        if settings.debaters and not argues:
            yield "Debaters go with the conditions debate and advocate."
        if settings.examples < 0 or (settings.examples and not self.brief.class_ids):
            yield "Examples go with the question's rubric, and their number is 0 or more."
        if not of_tags and classes < 2:
            yield "A rubric needs at least two classes. Add them to the question first."
        if not of_tags and classes > MOST_LETTERED and (settings.local or settings.method == LOGPROBS):
            yield f"Logprobs, as of a local model, choose among at most {MOST_LETTERED} classes."

    def _usages(self, model: str) -> list[Usage]:
        """Return the usage of this grader and its debaters. With many rows, it is estimated from a sample."""
        usages, method = [], self.known_method(model)
        for condition in self.conditions:
            if not (rows := self.missing_rows(model, condition, method)):
                continue
            form = self.form(model, condition, method or STATED)
            sample = rows[:: len(rows) // _ROWS_TO_ESTIMATE_TOKENS + 1]
            usages += self._usages_of(model, sample, form, len(rows) / len(sample))
            if len(sample) < len(rows):
                # These count only toward the longest request, and not toward the totals.
                usages += self._usages_of(model, self._longest_of(rows), form, 0)
        return usages

    def _usages_of(self, model: str, rows: list[int], form: Form, scale: float) -> list[Usage]:
        """Return each LLM's total usage for these rows, each of which stands for `scale` rows."""
        judge, responses = Llm(model, self.url), map(self.responses.__getitem__, rows)
        if form.condition in SPEAKING_ORDERS:
            asked = [u for each in responses for u in debated_usage(form, each, judge, self.debaters(model))]
        else:
            asked, context = [], self.context(model)
            may_split = not (self.settings.batch or form.shows_pairs)
            for each in responses:
                requests = [form.messages(each)]
                if may_split and 0 < context.tokens < rough_tokens(requests[0]):
                    requests = list(Parts(form, each).foreseen(context))
                    self._long_rows += scale
                asked += [Usage(judge, Size.of(request), form.format.usual_tokens) for request in requests]
        by_llm = {llm: [u for u in asked if u.llm == llm] for llm in (judge, *self.debaters(model))}
        return [
            Usage(llm, Size.together(u.size for u in own), sum(u.written for u in own)).times(scale)
            for llm, own in by_llm.items()
            if own
        ]

    def _longest_of(self, rows: list[int]) -> list[int]:
        """Return the 20 longest rows. One would not do, since a row's cells are not quite what is sent."""
        return heapq.nlargest(_LONGEST_ROWS_MEASURED, rows, key=self._characters.__getitem__)

    @cached_property
    def _characters(self) -> list[int]:
        rows = self.responses
        lengths = np.array([len(text) for text in rows.distinct_texts])[rows.text_of_row]
        for cells in (rows.prompts, rows.systems, rows.histories):
            lengths += [len(cell) for cell in cells]
        return list(lengths.tolist())
