"""Carrying out a plan. Each score is stored as it arrives, so a run can be ended at any moment."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from grayzone.debate.words.argument import TOKENS_PER_SPEECH
from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.after_debate import score_after_debates
from grayzone.grading.llm_graders.forms import Form
from grayzone.grading.llm_graders.in_parts import score_whole_or_in_parts
from grayzone.grading.llm_graders.judges import LocalJudge, ServerJudge
from grayzone.grading.llm_graders.plan import Plan
from grayzone.grading.opinions import held_back_in_words
from grayzone.llm.address import checked_url
from grayzone.llm.clients import Clients
from grayzone.llm.conditions import SPEAKING_ORDERS
from grayzone.llm.context import unless_input_was_cut
from grayzone.llm.settings import Confirm
from grayzone.llm.throttle import as_they_finish
from grayzone.progress import Progress
from grayzone.store.responses import Responses
from grayzone.store.scores import Grader, Score, Scores
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.llm.endpoint import Endpoint


@dataclass
class Graded:
    """What a run did."""

    scored: int = 0
    missing: int = 0
    submitted: int = 0
    waiting: int = 0
    last_problem: str = ""
    misquoted: int = 0
    """How many verdicts' reasons quote words that are not there."""
    held_back: int = 0
    in_parts: int = 0

    def count(self, scores: list[Score], form: Form, responses: Responses) -> None:
        self.misquoted += sum(form.misquotes(responses[s.row], s) for s in scores if s.reasoning)
        self.in_parts += sum(score.parts > 0 for score in scores)
        problems = [score.problem for score in scores if score.is_missing]
        self.scored, self.missing = self.scored + len(scores) - len(problems), self.missing + len(problems)
        self.last_problem = problems[-1] if problems else self.last_problem

    def __str__(self) -> str:
        summary = f"Stored {counted(self.scored, 'score')}."
        if self.in_parts:
            summary += f" Read {counted(self.in_parts, 'long transcript')} in parts."
        if self.missing:
            summary += f" {self.missing:,} are missing, and a rerun asks for them again. {self.last_problem}"
        if self.misquoted:
            summary += f" In {counted(self.misquoted, 'row')}, the grader quotes words that are not there."
        if self.held_back:
            summary += f" {held_back_in_words(self.held_back)}"
        if self.submitted:
            summary += f" Submitted {counted(self.submitted, 'request')} as a batch."
        if self.waiting or self.submitted:
            summary += f" {self.waiting + self.submitted:,} wait in batches: collect them within 30 days."
        return summary


def grade(plan: Plan, key: str | Mapping[str, str], confirm: Confirm, progress: Progress) -> Graded:
    """Collect the server's finished batches, and then ask for every score that is still missing.

    A single `key` is for the graders' server alone. Several go by address.
    """
    graded = Graded()
    keys = {plan.url or "": key} if isinstance(key, str) else {checked_url(url): key[url] for url in key}
    if plan.url:
        collect_batches(plan.url, plan.responses, plan.scores, graded, keys.get(plan.url, ""))
    # What a batch has just failed to answer is reported before it is paid for again.
    if graded.missing:
        return graded
    confirm(plan.describe(), plan.sends_text)
    plan.claim_graders()
    clients = Clients(keys)
    try:
        for model in filter(plan.request_count, plan.models):
            progress(f"Starting {model}", 0, 0)
            _run(plan, clients, model, progress, graded)
            clients.unload()
    except GrayzoneError as error:
        raise GrayzoneError(f"{error}\n{graded}") from error
    finally:
        clients.cancel()
    return graded


def _run(plan: Plan, clients: Clients, model: str, progress: Progress, graded: Graded) -> None:
    judge: LocalJudge | ServerJudge
    if plan.url is None:
        judge = LocalJudge(clients.local(model))
    else:
        judge = ServerJudge(clients.endpoint(plan.url), model, plan.format, plan.known_method(model))
        if plan.settings.batch:
            _submit(plan, judge.endpoint, judge.method, judge.options, graded)
            return
    _score_rows(plan, model, judge, clients, progress, graded)


def collect_batches(url: str, responses: Responses, scores: Scores, graded: Graded, key: str = "") -> None:
    """Fetch what has finished at `url`. The user names it, since a project could name any server."""
    from grayzone.llm import batch
    from grayzone.llm.endpoint import Endpoint

    graders = {grader.id: grader for grader in scores.graders()}
    for job in [job for job in scores.batches() if job.base_url == url]:
        replies, grader = batch.collect(Endpoint(url, key), job.remote_id, job.rows), graders[job.grader]
        if replies is None:
            graded.waiting += len(job.rows)
            continue
        form, read = Form(grader.condition, grader.details, responses), []
        for row, reply in replies.items():
            messages = form.messages(responses[row])
            request = {**job.options, "messages": messages, "server": url}
            read.append(form.read(responses[row], unless_input_was_cut(reply, messages), request))
        scores.close_batch(job, grader, read)
        graded.count(read, form, responses)


def _score_rows(
    plan: Plan,
    model: str,
    judge: LocalJudge | ServerJudge,
    clients: Clients,
    progress: Progress,
    graded: Graded,
) -> None:
    def score(task: tuple[Grader, int]) -> tuple[Grader, Score]:
        grader, response = task[0], plan.responses[task[1]]
        ask = partial(judge.ask, form := forms[grader.id], response)
        if grader.condition not in SPEAKING_ORDERS:
            return grader, score_whole_or_in_parts(form, response, ask, context)
        return grader, score_after_debates(form, response, writers, lambda asked: ask(asked, False).score)

    method, context = judge.method, plan.context(model)
    debaters = plan.debaters_needed(model)
    writers = [clients.writer(each, TOKENS_PER_SPEECH) for each in debaters]
    # A model on this machine answers one request at a time.
    threads = plan.settings.concurrency if plan.url and all(each.url for each in debaters) else 1
    graders = [plan.grader(model, condition, method) for condition in plan.conditions]
    forms = {grader.id: Form(grader.condition, grader.details, plan.responses) for grader in graders}
    tasks = [
        (grader, row) for grader in graders for row in plan.missing_rows(model, grader.condition, method)
    ]
    done = 0
    for finished in as_they_finish(score, tasks, threads):
        for grader in graders:
            if arrived := [score for own, score in finished if own is grader]:
                plan.scores.put(grader, arrived)
                graded.count(arrived, forms[grader.id], plan.responses)
        done += len(finished)
        progress(f"Grading with {model}", done, len(tasks))
    plan.scores.keep_context(model, plan.url, context.tokens)


def _submit(plan: Plan, endpoint: "Endpoint", method: str, options: dict[str, Any], graded: Graded) -> None:
    from grayzone.llm import batch

    options = batch.fitted(endpoint, options)
    for condition in plan.conditions:
        grader = plan.grader(options["model"], condition, method)
        missing = plan.missing_rows(grader.model, condition, method)
        form = Form(condition, grader.details, plan.responses)
        bodies = [(row, {**options, "messages": form.messages(plan.responses[row])}) for row in missing]
        for remote_id, rows in batch.submit(endpoint, bodies):
            plan.scores.add_batch(grader, endpoint.url, remote_id, rows, options)
            graded.submitted += len(rows)
