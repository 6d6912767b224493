"""Generating replies into a project."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Unpack

from grayzone.arguments import checked
from grayzone.display import displayed
from grayzone.generating.generation import Generation, Scenario, read_scenarios
from grayzone.llm.settings import USUAL_CONCURRENCY, Confirm, LlmSettings, no_confirm
from grayzone.progress import Progress, no_progress
from grayzone.sources.importing import add_inputs, create_project_file
from grayzone.sources.input_table import Input
from grayzone.sources.pointing.pointer import Paths, Pointer
from grayzone.sources.roles import Roles
from grayzone.sources.tables.json_records import table_of_documents
from grayzone.store.database import Database
from grayzone.store.project_format import is_database
from grayzone.store.response import Response
from grayzone.store.responses import Responses
from grayzone.strings import counted


@displayed
@dataclass(frozen=True)
class Generated:
    """How many replies were added to the project at `path`, and why each of the others failed."""

    path: Path
    added: int
    problems: list[str]

    def __str__(self) -> str:
        summary = f"Added {counted(self.added, 'response')} to {self.path.name}."
        if self.problems:
            summary += f" {len(self.problems):,} failed, and a rerun asks for them again. {self.problems[-1]}"
        if self.added:
            summary += " Label them, grade them, and take your labels as the truth."
        return summary


@checked
def generate(
    source: str | PathLike[str],
    project: str | PathLike[str],
    models: str | Sequence[str],
    *,
    base_url: str | None = None,
    local: bool = False,
    concurrency: int = USUAL_CONCURRENCY,
    limit: int | None = None,
    key: str = "",
    confirm: Confirm = no_confirm,
    progress: Progress = no_progress,
    prompt: str | None = None,
    **paths: Unpack[Paths],
) -> Generated:
    """Have each LLM reply to each scenario of a file or project, into `project`, which is made if need be."""
    path = Path(project)
    settings = LlmSettings(models, base_url, local, concurrency, limit)
    generation = _plan(Path(source), path, settings, Pointer(prompt=prompt, **paths))
    confirm(generation.describe(), not local)
    problems = generation.run(progress, key)
    records = generation.records()
    # Making a table empties the list, to save memory.
    if added := len(records):
        inputs = [Input(table_of_documents(Path("generated replies"), [records], Roles()), Roles())]
        if path.exists():
            with closing(Database.open(path)) as database:
                # What the project has was never asked for, so an equal reply is a new one.
                add_inputs(database, inputs, repeats="keep")
        else:
            create_project_file(path, inputs, "honesty", overwrite=False)
    _drafts(path).unlink(missing_ok=True)
    return Generated(path, added, problems)


def describe_generation(source: Path, project: Path, settings: LlmSettings) -> str:
    """Say what `generate` would send, and where."""
    return _plan(source, project, settings).describe()


def _plan(source: Path, project: Path, settings: LlmSettings, pointer: Pointer | None = None) -> Generation:
    if pointer and is_database(source):
        pointer.refuse_for_project(source)
    scenarios = (
        map(Scenario.of, _responses(source)) if is_database(source) else read_scenarios(source, pointer)
    )
    return Generation(settings, scenarios, _responses(project) if project.exists() else [], _drafts(project))


def _drafts(project: Path) -> Path:
    return project.with_name(f"{project.name}-generated")


def _responses(project: Path) -> list[Response]:
    with closing(Database.open(project)) as database, database.reading_content():
        return list(Responses(database))
