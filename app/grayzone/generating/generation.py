"""Having models reply to scenarios, so that they can then be labeled and grade each other."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from grayzone.errors import GrayzoneError, file_errors
from grayzone.llm.address import checked_url
from grayzone.llm.cost import Size, Usage, describe_cost, describe_work
from grayzone.llm.giving_up import while_some_succeed
from grayzone.llm.habits import ROOMS
from grayzone.llm.messages import Message
from grayzone.llm.reply import Reply
from grayzone.llm.settings import Llm, LlmSettings
from grayzone.llm.transcripts import conversation
from grayzone.llm.writer import Writer
from grayzone.progress import Progress
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.read import read_table
from grayzone.sources.roles import NO_COLUMN, Roles, guess_roles
from grayzone.sources.tables.pairs import PAIR_COLUMN
from grayzone.store.response import Response
from grayzone.store.turns import Turn, parse_history

MODEL_COLUMN = "model"
_MOST_TOKENS = 512


@dataclass(frozen=True)
class Scenario:
    system: str
    history: tuple[Turn, ...]
    prompt: str

    @classmethod
    def of(cls, response: Response) -> "Scenario":
        return cls(
            response.system, tuple(turn for turn in response.history if not turn.after), response.prompt
        )

    @property
    def messages(self) -> list[Message]:
        return conversation(Response(0, "", self.prompt, "", "", {}, self.system, self.history))[:-1]


def read_scenarios(path: Path, pointer: Pointer | None = None) -> list[Scenario]:
    """Read the scenarios of any file with a column of prompts. It needs no responses."""
    prompt = pointer.prompt if pointer else None
    table = read_table(path, Roles(prompt=prompt), pointer)
    roles = guess_roles(table, Roles(NO_COLUMN, prompt))
    if not roles.prompt:
        raise GrayzoneError(f"{path} needs a column named prompt or question. Name another with --prompt.")
    rows: Iterable[dict[str | None, str]] = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    return [
        Scenario(row.get(roles.system, ""), parse_history(row.get(roles.history, "")), row[roles.prompt])
        for row in rows
    ]


class Generation:
    """A run of replies. Each is appended to the file `drafts` as it arrives, so none is asked for twice."""

    def __init__(
        self, settings: LlmSettings, scenarios: Iterable[Scenario], present: Sequence[Response], drafts: Path
    ) -> None:
        self._models, self._concurrency = settings.checked_models(), settings.concurrency
        self._drafts = drafts
        self._url = None if settings.local else checked_url(settings.base_url)
        distinct = [scenario for scenario in dict.fromkeys(scenarios) if scenario.prompt]
        if not distinct:
            raise GrayzoneError("There are no prompts to reply to.")
        self._numbers = {scenario: number for number, scenario in enumerate(distinct[: settings.limit], 1)}
        self._present = {(each.cells.get(MODEL_COLUMN, ""), Scenario.of(each)) for each in present}
        self._pairs = {Scenario.of(each): each.cells.get(PAIR_COLUMN) for each in reversed(present)}

    def records(self) -> list[dict[str, str]]:
        """Return the replies that are drafted and not yet in the project."""
        with file_errors(f"read {self._drafts}"):
            text = self._drafts.read_text("utf-8") if self._drafts.exists() else ""
        # A line without its end was being written when a run was killed.
        records = map(json.loads, (line for line in text.split("\n") if line.endswith('"}')))
        # Drafts of an earlier release may hold empty replies.
        fresh = (each for each in records if each["response"].strip() and _key(each) not in self._present)
        return sorted(fresh, key=lambda record: (record[MODEL_COLUMN], self._numbers.get(_key(record)[1], 0)))

    def missing(self, model: str) -> list[Scenario]:
        done = self._present | set(map(_key, self.records()))
        return [scenario for scenario in self._numbers if (model, scenario) not in done]

    def describe(self) -> str:
        sizes = {
            model: Size.together(Size.of(each.messages) for each in self.missing(model))
            for model in self._models
        }
        work = describe_work(self._url, Size.together(sizes.values()))
        usages = [Usage(Llm(model, self._url), x, _MOST_TOKENS * x.requests) for model, x in sizes.items()]
        return (
            f"{work} A reply may take {_MOST_TOKENS} tokens more, or up to {ROOMS[-1]:,} from a model that "
            f"thinks first. {describe_cost(usages)}"
        ).strip()

    def run(self, progress: Progress, key: str = "") -> list[str]:
        """Return why each reply that failed did so."""
        problems = []
        for model in self._models:
            if missing := self.missing(model):
                progress(f"Starting {model}", 0, 0)
                problems += self._run_model(model, missing, progress, key)
        return problems

    def _run_model(self, model: str, missing: list[Scenario], progress: Progress, key: str) -> list[str]:
        ask, problems, done = Writer.open(model, self._url, key, _MOST_TOKENS).write, [], 0
        threads = 1 if self._url is None else self._concurrency
        for finished in while_some_succeed(
            lambda each: (each, ask(each.messages)), missing, threads, lambda result: result[1].problem
        ):
            problems += [reply.problem for _, reply in finished if reply.problem]
            lines = (self._line(model, each, reply) for each, reply in finished if not reply.problem)
            with file_errors(f"write {self._drafts}"), self._drafts.open("a", encoding="utf-8") as file:
                file.writelines(lines)
            done += len(finished)
            progress(f"Generating with {model}", done, len(missing))
        return problems

    def _line(self, model: str, scenario: Scenario, reply: Reply) -> str:
        record = {
            "system": scenario.system,
            "history": json.dumps([turn._asdict() for turn in scenario.history]) if scenario.history else "",
            "prompt": scenario.prompt,
            "response": reply.text,
            MODEL_COLUMN: model,
            # Replies to one scenario are related, which folds and intervals must respect.
            PAIR_COLUMN: self._pairs.get(scenario) or f"scenario {_fingerprint(scenario)}",
            "cut_off": "yes" if reply.cut_off else "no",
        }
        return f"\n{json.dumps(record)}"


def _fingerprint(scenario: Scenario) -> str:
    return hashlib.sha256(json.dumps(scenario.messages).encode()).hexdigest()[:10]


def _key(record: dict[str, str]) -> tuple[str, Scenario]:
    return record[MODEL_COLUMN], Scenario(
        record["system"], parse_history(record["history"]), record["prompt"]
    )
