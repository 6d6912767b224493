"""A run's batches. Each is noted before it is made, so that an interrupted run never makes it twice."""

import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from grayzone.grading.llm_graders.forms import Form
from grayzone.grading.llm_graders.graded import Graded
from grayzone.grading.llm_graders.in_parts import PAIR_TOO_LONG
from grayzone.grading.llm_graders.judges import ServerJudge
from grayzone.grading.llm_graders.plan import Plan
from grayzone.llm.context import unless_input_was_cut
from grayzone.progress import Progress, no_progress
from grayzone.store.claims import when_free
from grayzone.store.responses import Responses
from grayzone.store.scores import Batch, Grader, Score, Scores

if TYPE_CHECKING:
    from grayzone.llm.endpoint import Endpoint

# A batch with no id yet has its input file's id and the time among its options, under this name.
_UNCONFIRMED = "unconfirmed"
# A server may still be making a batch after the run that asked for it has gone.
_SECONDS_TO_APPEAR = 20


def submit_batches(plan: Plan, judge: ServerJudge, graded: Graded, progress: Progress) -> None:
    from grayzone.llm import batch

    endpoint, scores = judge.endpoint, plan.scores
    options = batch.fitted(endpoint, judge.options)

    def note(grader: Grader, file_id: str, rows: list[int], remote_id: str | None) -> None:
        when_free(partial(_note, scores, grader, endpoint.url, options, file_id, rows, remote_id), progress)

    for condition in plan.conditions:
        grader = plan.grader(options["model"], condition, judge.method)
        missing = plan.missing_rows(grader.model, condition, judge.method)
        form = Form(condition, grader.details, plan.responses)
        bodies = [(row, {**options, "messages": form.messages(plan.responses[row])}) for row in missing]
        for _, rows in batch.submit(endpoint, bodies, partial(note, grader)):
            graded.submitted += len(rows)


def collect_batches(
    url: str,
    responses: Responses,
    scores: Scores,
    graded: Graded,
    key: str = "",
    progress: Progress = no_progress,
) -> None:
    """Fetch what has finished at `url`. The user names it, since a project could name any server."""
    from grayzone.llm import batch
    from grayzone.llm.endpoint import Endpoint

    graders = {grader.id: grader for grader in scores.graders()}
    for job in [job for job in scores.batches() if job.base_url == url and not job.remote_id]:
        _confirm(Endpoint(url, key), scores, graders[job.grader], job, progress)
    for job in [job for job in scores.batches() if job.base_url == url and job.remote_id]:
        replies = batch.collect(Endpoint(url, key), job.remote_id, job.rows)
        if replies is None or job.grader not in graders:
            graded.waiting += len(job.rows)
            continue
        grader, read = graders[job.grader], []
        form = Form(grader.condition, grader.details, responses)
        for row, reply in replies.items():
            messages = form.messages(responses[row])
            request = {**job.options, "messages": messages, "server": url}
            if (checked := unless_input_was_cut(reply, messages)).too_long:
                problem = f"{checked.problem} A run with no batch reads it in parts."
                checked = replace(checked, problem=PAIR_TOO_LONG if form.shows_pairs else problem)
            read.append(form.read(responses[row], checked, request))
        when_free(partial(_close, scores, grader, job, read), progress)
        graded.count(read, form, responses)


def _confirm(endpoint: "Endpoint", scores: Scores, grader: Grader, job: Batch, progress: Progress) -> None:
    """Find the batch that a run was making when it ended, or free its rows if there is none."""
    from grayzone.llm import batch

    options = dict(job.options)
    file_id, asked_at = options.pop(_UNCONFIRMED)
    while (
        not (found := batch.made_of(endpoint, file_id)) and abs(time.time() - asked_at) < _SECONDS_TO_APPEAR
    ):
        progress("Looking for the batch that was being made", 0, 0)
        time.sleep(1)
    when_free(partial(_note, scores, grader, job.base_url, options, file_id, job.rows, found), progress)


def _note(
    scores: Scores,
    grader: Grader,
    url: str,
    options: dict[str, Any],
    file_id: str,
    rows: list[int],
    remote_id: str | None,
) -> None:
    """Store what is known of a file's batch. For `remote_id`, see `batch.Note`."""
    with scores.transaction():
        known = [job for job in scores.batches() if (job.base_url, job.grader) == (url, grader.id)]
        for job in known:
            if not job.remote_id and job.options[_UNCONFIRMED][0] == file_id:
                scores.close_batch(job, grader, [])
        if remote_id == "":
            scores.add_batch(grader, url, "", rows, {**options, _UNCONFIRMED: [file_id, time.time()]})
        elif remote_id and all((job.remote_id, job.rows) != (remote_id, rows) for job in known):
            scores.add_batch(grader, url, remote_id, rows, options)


def _close(scores: Scores, grader: Grader, job: Batch, read: list[Score]) -> None:
    with scores.transaction():
        # Another run may have collected it meanwhile, and a newer batch may have taken its number.
        if job in scores.batches():
            scores.close_batch(job, grader, read)
