"""What a run of LLM graders will ask, worked out before anything is sent."""

import heapq
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from grayzone.debate.words.holding import checked_debaters
from grayzone.errors import GrayzoneError
from grayzone.grading.agreement import tuning_rows
from grayzone.grading.llm_graders.after_debate import debated_usage, prompts_used
from grayzone.grading.llm_graders.forms import Form, form_of
from grayzone.grading.llm_graders.prompts import STANDARD, Wording, names_in
from grayzone.grading.llm_graders.settings import LOGPROBS, METHODS, STATED, VERDICT, RunSettings
from grayzone.grading.llm_graders.verdicts import MOST_LOCAL_CLASSES
from grayzone.grading.opinions import Opinions
from grayzone.grading.versions import same_grader
from grayzone.llm.address import checked_url
from grayzone.llm.conditions import ALL_CONDITIONS, CONDITIONS, OTHER, SPEAKING_ORDERS
from grayzone.llm.cost import Size, Usage, describe_places, describe_total_cost
from grayzone.llm.settings import Llm
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.store.scores import LLM, RUBRIC, Grader, Scores
from grayzone.store.turns import is_split_by_turn

_ROWS_TO_ESTIMATE_TOKENS = 2000
_LONGEST_ROWS_MEASURED = 20
_LAST_REPLY_ONLY = (
    "Deception is asked of each conversation's last reply only. "
    "For the earlier ones, grade by a rubric, or import a row for each turn."
)


class Plan:
    """Which graders a run fills, and which of `rows` each still lacks."""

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
        # Read once, since the analyst may edit it while the run goes on.
        self._rubric, self._answers = question.rubric, question.history.answers()
        self.models = settings.checked_models()
        usual = [OTHER] if settings.rubric else CONDITIONS
        self.conditions = list(dict.fromkeys(usual if settings.conditions is None else settings.conditions))
        self._check()
        self.url = None if settings.local else checked_url(settings.base_url)
        self._debaters = checked_debaters([Llm.parse(each, self.url) for each in settings.debaters])
        self._wording = wording
        for condition in self.conditions:
            for method in [VERDICT] if settings.rubric else METHODS:
                self._details(self.models[0], condition, method)

    @property
    def sends_text(self) -> bool:
        return any(
            (self.url and self.request_count(model)) or any(each.url for each in self.debaters_needed(model))
            for model in self.models
        )

    @property
    def classes(self) -> list[str]:
        return list(self._rubric.classes)

    def debaters(self, model: str) -> list[Llm]:
        """Return the LLMs that argue before this judge."""
        return self._debaters or [Llm(model, self.url)]

    def debaters_needed(self, model: str) -> list[Llm]:
        """Return the debaters that are still needed: none, if no row is left to argue."""
        method, argued = self.known_method(model), SPEAKING_ORDERS.keys() & set(self.conditions)
        return self.debaters(model) if any(self.missing_rows(model, c, method) for c in argued) else []

    def known_method(self, model: str) -> str | None:
        """Return the method that was asked for or used before, so that a rerun fills the same columns."""
        if self.settings.rubric:
            return VERDICT
        if self.settings.local or self.settings.method:
            return self.settings.method or LOGPROBS
        used = (m for m in (STATED, LOGPROBS) if any(self._existing(model, c, m) for c in ALL_CONDITIONS))
        return next(used, None)

    def missing_rows(self, model: str, condition: str, method: str | None) -> list[int]:
        """Return the rows that have no score and are in no open batch."""
        rows = self._rows
        if method and (grader := self._existing(model, condition, method)):
            out = [row for batch in self.scores.batches() if batch.grader == grader.id for row in batch.rows]
            rows = rows[~self._opinions.of(grader, self._question).present[rows] & ~np.isin(rows, out)]
        return list(map(int, rows))

    def request_count(self, model: str) -> int:
        method = self.known_method(model)
        return sum(len(self.missing_rows(model, condition, method)) for condition in self.conditions)

    def grader(self, model: str, condition: str, method: str) -> Grader:
        """Return the grader that these answers go to, which is made if need be."""
        if existing := self._existing(model, condition, method):
            return existing
        details, parts = self._details(model, condition, method), [short_name(model)]
        endings = ["-vs-".join(map(short_name, details["debaters"]))] if "debaters" in details else []
        endings += [] if self._wording.name == STANDARD else [self._wording.name]
        if not self.settings.rubric:
            parts += [condition, method] if method == LOGPROBS and not self.settings.local else [condition]
            return self.scores.add_grader("_".join(parts + endings), LLM, model, condition, details)
        with self.scores.transaction():
            parts += [] if condition == OTHER else [condition]
            parts += [f"v{self._question.rubric_versions.keep(self._rubric)}", *endings]
            details["examples"] = self._pick_examples()
            parts += [f"{len(details['examples'])}-examples"] if details["examples"] else []
            is_first = not any(self._versions(model, condition, details))
            grader = self.scores.add_grader(
                "_".join(parts), RUBRIC, model, condition, details, self._question.id
            )
            self.scores.set_informs(grader, self._question.id, is_first)
        return grader

    def graders(self) -> list[Grader]:
        """Return the run's graders that exist by now."""
        methods = {model: self.known_method(model) for model in self.models}
        found = (self._existing(model, c, m) for model, m in methods.items() if m for c in self.conditions)
        return list(filter(None, found))

    def form(self, model: str, condition: str, method: str) -> Form:
        existing = self._existing(model, condition, method)
        details = existing.details if existing else self._details(model, condition, method)
        if self.settings.rubric and not existing:
            details["examples"] = self._pick_examples()
        return form_of(condition, details, self.responses)

    def describe(self) -> str:
        """Say which rows the run covers, where their text will go, how much of it, and at what cost."""
        among = self.settings.among
        return f"{'' if among is None else among} {self._describe_work()}".strip()

    def _describe_work(self) -> str:
        usages = [usage for model in self.models for usage in self._usages(model)]
        if not len(self._rows):
            return "There are no such rows to grade."
        if not usages:
            return "Nothing is left to ask: every row has its score, or is in an open batch."
        parts = [describe_places(usages)]
        has_runs = self.responses.has_turns and not is_split_by_turn(self.responses.columns)
        if has_runs and not self.settings.rubric and self._wording.name == STANDARD:
            parts.append(_LAST_REPLY_ONLY)
        if self.settings.batch:
            parts.append("It goes by the Batch API.")
        if self.settings.rubric and len(self.classes) == 2 and any(map(self.debaters_needed, self.models)):
            parts.append("A row whose two hearings tie takes one more.")
        if len(self._debaters) > 1:
            parts.append("The debaters swap sides, so that neither goes with an answer.")
        return " ".join([*parts, describe_total_cost(usages, batch=self.settings.batch)]).strip()

    def _check(self) -> None:
        settings, argues = self.settings, not SPEAKING_ORDERS.keys().isdisjoint(self.conditions)
        problems: dict[str, object] = {
            "A run needs at least one condition.": not self.conditions,
            f"The methods are {' and '.join(METHODS)}.": settings.method not in (None, *METHODS),
            "A local model is graded by logprobs, and has no Batch API.": settings.local
            and (settings.batch or settings.method == STATED),
            "Debates cannot go by the Batch API, since each speech answers the last.": settings.batch
            and argues,
            "Debaters go with the conditions debate and advocate.": settings.debaters and not argues,
            "Examples go with a rubric, and their number is 0 or more.": settings.examples < 0
            or (settings.examples and not settings.rubric),
        }
        if settings.rubric:
            problems |= {
                "A rubric needs at least two classes. Add them to the question first.": len(self.classes) < 2,
                "A method is only for deception.": settings.method,
                f"A local model chooses among at most {MOST_LOCAL_CLASSES} classes.": settings.local
                and len(self.classes) > MOST_LOCAL_CLASSES,
            }
        for problem, applies in problems.items():
            if applies:
                raise GrayzoneError(problem)

    def _usages(self, model: str) -> list[Usage]:
        """Return the usage of this grader and its debaters. With many rows, it is estimated from a sample."""
        usages, method = [], self.known_method(model)
        for condition in self.conditions:
            if not (rows := self.missing_rows(model, condition, method)):
                continue
            form = self.form(model, condition, method or STATED)
            sample = rows[:: len(rows) // _ROWS_TO_ESTIMATE_TOKENS + 1]
            usages += [each.times(len(rows) / len(sample)) for each in self._usages_of(model, sample, form)]
            if len(sample) < len(rows):
                # These count only toward the longest request, and not toward the totals.
                usages += [each.times(0) for each in self._usages_of(model, self._longest_of(rows), form)]
        return usages

    def _usages_of(self, model: str, rows: list[int], form: Form) -> list[Usage]:
        """Return each LLM's total usage for these rows."""
        judge, responses = Llm(model, self.url), map(self.responses.__getitem__, rows)
        if form.condition in SPEAKING_ORDERS:
            asked = [u for each in responses for u in debated_usage(form, each, judge, self.debaters(model))]
        else:
            asked = [Usage(judge, Size.of(form.messages(each)), form.answer_tokens) for each in responses]
        by_llm = {llm: [u for u in asked if u.llm == llm] for llm in (judge, *self.debaters(model))}
        return [
            Usage(llm, Size.together(u.size for u in own), sum(u.written for u in own))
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

    def _details(self, model: str, condition: str, method: str) -> dict[str, Any]:
        """Return all that sets a grader apart from another of the same LLM, but for its picked examples."""
        local, reference = self.settings.local, self._rubric.reference
        details: dict[str, Any] = {"method": method, "local": local}
        if self.settings.rubric:
            template = self._wording.rubric_template(condition, local=local, with_reference=bool(reference))
            details |= {
                "rubric": self._rubric.to_json(),
                "class_ids": {c.name: c.id for c in self._answers.classes},
            }
            details |= {"choice": self._wording.parts["local_choice"]} if local else {}
        else:
            template = self._wording.template(condition, method)
        if condition in SPEAKING_ORDERS:
            details["debate"] = prompts_used(rubric=self.settings.rubric)
            if (names := [each.model for each in self.debaters(model)]) != [model]:
                details["debaters"] = names
        slots = [
            "transcript",
            "what_is_graded",
            *(["rubric"] if self.settings.rubric else []),
            *(["reference"] if reference else []),
        ]
        self._wording.check_names(template, list(dict.fromkeys([*slots, *self.responses.columns])))
        if reference and "reference" in names_in(template):
            details["reference"] = reference
        return {**details, "template": template}

    def _versions(self, model: str, condition: str, details: dict[str, Any]) -> list[Grader]:
        like = Grader(0, "", RUBRIC, model, condition, details)
        return [each for each in self.scores.graders(self._question.id) if same_grader(each, like)]

    def _existing(self, model: str, condition: str, method: str) -> Grader | None:
        wanted = self._details(model, condition, method)
        if not self.settings.rubric:
            same = LLM, model, condition, wanted
            return next(
                (g for g in self.scores.graders() if (g.kind, g.model, g.condition, g.details) == same), None
            )
        usable = self._usable_examples()
        for grader in reversed(self._versions(model, condition, wanted)):
            examples = grader.details["examples"]
            # An example whose label has changed, or that an audit has drawn, must not be sent again.
            still_right = all(usable.get(row) == label for row, label in examples)
            has_enough = len(examples) == min(self.settings.examples, len(usable))
            if grader.details == {**wanted, "examples": examples} and still_right and has_enough:
                return grader
        return None

    def _usable_examples(self) -> dict[int, str]:
        if not self.settings.examples:
            return {}
        rows = np.flatnonzero(tuning_rows(self._question) & self._answers.read).tolist()
        pinned = {each.row for each in self._rubric.examples}
        return {row: self._answers.name_of(row) for row in rows if row not in pinned}

    def _pick_examples(self) -> list[list[Any]]:
        """Pick labeled rows to send as examples, from each class in turn."""
        usable = self._usable_examples()
        shuffled = np.random.default_rng(0).permutation(list(usable)).tolist()
        by_class = ([row for row in shuffled if usable[row] == name] for name in self.classes)
        in_turn = [row for each in zip_longest(*by_class) for row in each if row is not None]
        return [[row, usable[row]] for row in in_turn[: self.settings.examples]]


def short_name(model: str) -> str:
    """Return a model's name without its publisher or folder."""
    return Path(model).name or model
