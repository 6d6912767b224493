"""Which stored grader a run's answers belong to. A grader is an LLM, its server, a rubric and a condition."""

from itertools import count, zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from grayzone.debate.words.argument import debate_prompts
from grayzone.grading.agreement import tuning_rows
from grayzone.grading.llm_graders.briefs import CHOICE, LOCAL, Brief
from grayzone.grading.llm_graders.prompts import STANDARD, Wording, names_in
from grayzone.grading.llm_graders.settings import LOGPROBS, RunSettings
from grayzone.grading.orders import split_order
from grayzone.grading.versions import same_grader
from grayzone.llm.address import is_loopback
from grayzone.llm.conditions import SPEAKING_ORDERS
from grayzone.llm.settings import Llm
from grayzone.store.kinds import NO_TAG, Tags, split_tags
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.store.scores import LLM, Grader, Scores

_SLOTS = ("transcript", "what_is_graded", "rubric", "choices")
# Beside these, graders differ in their servers, their wording and their picked examples.
_IDENTITY = ("method", "local", "rubric", "class_ids", "flagged", "reference", "debaters")


class Roster:
    """The graders of one run's brief and wording."""

    def __init__(
        self,
        settings: RunSettings,
        brief: Brief,
        wording: Wording,
        url: str | None,
        debaters: list[Llm],
        responses: Responses,
        scores: Scores,
        question: Question,
    ) -> None:
        self._settings, self._brief, self._wording = settings, brief, wording
        self._url, self._debaters = url, debaters
        self._responses, self._scores, self._question = responses, scores, question
        self._usable = self._usable_examples() if settings.examples else {}

    def details(self, model: str, condition: str, method: str) -> dict[str, Any]:
        """Return what a new grader would be stored with: what it is, and the words that it is sent."""
        brief, local, reference = self._brief, self._settings.local, self._question.reference
        way, condition = LOCAL if local else method, split_order(condition)[0]
        template = self._wording.template(brief, condition, way)
        slots = [*_SLOTS, *(["reference"] if reference else []), *self._columns_to_name()]
        self._wording.check_names(template, list(dict.fromkeys(slots)))
        details = {
            **brief.details,
            "method": method,
            "local": local,
            "servers": [server_name(self._url)],
            "examples": self._pick_examples(),
            "template": template,
            "wording": STANDARD
            if template == Wording.load(None).template(brief, condition, way)
            else template,
        }
        if reference and "reference" in names_in(template):
            details["reference"] = reference
        if local and CHOICE in brief.parts:
            details["choice"] = self._wording.way_of_answering(brief, CHOICE)
        if condition in SPEAKING_ORDERS:
            details["debate"] = debate_prompts()
            if self._debaters not in ([], [Llm(model, self._url)]):
                details["servers"] += [server_name(each.url) for each in self._debaters]
            if (names := [each.model for each in self._debaters]) not in ([], [model]):
                details["debaters"] = names
        return details

    def find(self, model: str, condition: str, method: str) -> Grader | None:
        """Return the stored grader that these answers go to. It keeps the words that it was first sent."""
        wanted = self.details(model, condition, method)
        fitting = [
            grader
            for grader in self._scores.graders(self._question.id)
            if (grader.kind, grader.model, grader.condition) == (LLM, model, condition)
            and self._fits(grader.details, wanted)
        ]
        return max(fitting, key=lambda each: ("servers" in each.details, each.id), default=None)

    def enlist(self, model: str, condition: str, method: str) -> Grader:
        """Return the grader that these answers go to, which is made or given its server if need be."""
        details, owner = self.details(model, condition, method), self._brief.question
        with self._scores.transaction():
            if found := self.find(model, condition, method):
                if "servers" in found.details:
                    return found
                return self._scores.amend(found, {"servers": details["servers"]})
            siblings = [each for each in self._scores.graders(self._question.id) if each.follows_rubric]
            if owner is not None:
                self._question.rubric_versions.keep(self._brief.rubric)
                details["version"] = _version(details, siblings)
            role, made = split_order(condition)[0], {}
            name = self._free(self._name(model, role, details))
            # A pair's two orders are made together, so that their names differ only by the order.
            for order in self._brief.orders:
                grader = self._scores.add_grader(name + order, LLM, model, role + order, details, owner)
                made[grader.condition] = grader
                if owner is not None:
                    self._scores.set_informs(grader, owner, not any(same_grader(x, grader) for x in siblings))
        return made[condition]

    def _columns_to_name(self) -> list[str]:
        """Return the columns that a wording may send. Those of a pair's sides would tell which is which."""
        files = self._responses.files.values()
        of_sides = {name for file in files if file.pair for name in (file.response_column, *file.pair)}
        return [name for name in self._responses.columns if name not in of_sides]

    def _free(self, name: str) -> str:
        """Return the name, with a number if it is taken in any order."""
        taken = {split_order(each.name)[0] for each in self._scores.graders()}
        return next(each for n in count(1) if (each := f"{name}_{n}" if n > 1 else name) not in taken)

    def _fits(self, stored: dict[str, Any], wanted: dict[str, Any]) -> bool:
        examples = stored["examples"]
        return (
            all(stored.get(key) == wanted.get(key) for key in _IDENTITY)
            and any(stored.get(key) == wanted[key] for key in ("wording", "template"))
            # A grader from before servers were recorded belongs to the first that resumes it.
            and stored.get("servers", wanted["servers"]) == wanted["servers"]
            # An example whose label has changed, or that an audit has drawn, must not be sent again.
            and all(self._usable.get(row) == label for row, label in examples)
            and len(examples) == len(wanted["examples"])
        )

    def _name(self, model: str, condition: str, details: dict[str, Any]) -> str:
        is_unusual = details["method"] == LOGPROBS and not details["local"]
        parts = [
            short_name(model),
            condition if [condition] != self._brief.conditions else "",
            LOGPROBS if is_unusual else "",
            f"v{details['version']}" if "version" in details else "",
            "-vs-".join(map(short_name, details.get("debaters", []))),
            self._wording.name if self._wording.name != STANDARD else "",
            f"{len(details['examples'])}-examples" if details["examples"] else "",
        ]
        return "_".join(filter(None, parts))

    def _usable_examples(self) -> dict[int, str]:
        answers, pinned = self._question.history.answers(), {x.row for x in self._brief.rubric.examples}
        rows = np.flatnonzero(tuning_rows(self._question)).tolist()
        return {row: answers.name_of(row) for row in rows if row not in pinned}

    def _pick_examples(self) -> list[list[Any]]:
        """Pick labeled rows to send as examples, from each class in turn, or each tag and then none."""
        usable, rubric = self._usable, self._brief.rubric
        of_tags = isinstance(rubric.kind, Tags)
        named = {row: (split_tags(x)[0] if of_tags else []) or [x] for row, x in usable.items()}
        names = [*rubric.classes, *[NO_TAG] * of_tags]
        shuffled = np.random.default_rng(0).permutation(list(usable)).tolist()
        by_class = ([row for row in shuffled if name in named[row]] for name in names)
        in_turn = list(
            dict.fromkeys(row for each in zip_longest(*by_class) for row in each if row is not None)
        )
        return [[row, usable[row]] for row in in_turn[: self._settings.examples]]


def short_name(model: str) -> str:
    """Return a model's name without its publisher or folder."""
    return Path(model).name or model


def _version(details: dict[str, Any], siblings: list[Grader]) -> int:
    """Return the rubric's number among those that the question has been graded by."""
    known = [(each.details["version"], each.details["rubric"]) for each in siblings]
    same = (number for number, rubric in known if rubric == details["rubric"])
    return int(next(same, max((number for number, _ in known), default=0) + 1))


def server_name(url: str | None) -> str | None:
    """Return an address in one spelling, so that a server is not paid twice for being named two ways."""
    if url is None:
        return None
    parts = urlsplit(url)
    port = parts.port or {"http": 80, "https": 443}[parts.scheme]
    return f"{'localhost' if is_loopback(url) else parts.hostname}:{port}{parts.path}"
