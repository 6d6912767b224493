"""Generating replies into a project."""

from contextlib import closing
from pathlib import Path

from grayzone.generating.generation import Generation, Scenario, read_scenarios
from grayzone.grading.llm_graders.plan import RunSettings
from grayzone.progress import Progress
from grayzone.sources.importing import Input, add_inputs, create_project_file
from grayzone.sources.roles import Roles
from grayzone.sources.tables.json_records import table_of_documents
from grayzone.store.contents import Workbench
from grayzone.store.database import Database, is_database
from grayzone.store.responses import Response
from grayzone.strings import counted


def plan_generation(order: RunSettings, source: Path, project: Path) -> Generation:
    """`source` is a file of scenarios, or a project whose prompts serve. `project` need not exist yet."""
    scenarios = map(Scenario.of, _responses(source)) if is_database(source) else read_scenarios(source)
    return Generation(order, scenarios, _responses(project) if project.exists() else [], _drafts(project))


def generate_into(generation: Generation, project: Path, progress: Progress, key: str = "") -> str:
    """Return what happened, in words."""
    problems = generation.run(progress, key)
    if records := generation.records():
        inputs = [Input(table_of_documents(Path("generated replies"), [records], Roles()), Roles())]
        if project.exists():
            with closing(Database.open(project)) as database:
                add_inputs(database, inputs)
        else:
            create_project_file(project, inputs, "honesty", overwrite=False)
    _drafts(project).unlink(missing_ok=True)
    failed = f" {len(problems):,} failed, and a rerun asks for them again. {problems[-1]}" if problems else ""
    next_steps = " Label them, grade them, and take your labels as the truth." * bool(records)
    return f"Added {counted(len(records), 'response')} to {project.name}.{failed}{next_steps}"


def _drafts(project: Path) -> Path:
    return project.with_name(f"{project.name}-generated")


def _responses(project: Path) -> list[Response]:
    bench = Workbench(project)
    with closing(bench.database):
        return list(bench.responses)
