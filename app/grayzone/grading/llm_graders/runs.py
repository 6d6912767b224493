"""Carrying out a plan. Each score is stored as it arrives, so a run can be ended at any moment."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from grayzone.debate.words.argument import TOKENS_PER_SPEECH
from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.after_debate import score_after_debates
from grayzone.grading.llm_graders.forms import Form, form_of
from grayzone.grading.llm_graders.plan import Plan
from grayzone.grading.llm_graders.probabilities import OPTIONS, stated_probability
from grayzone.grading.llm_graders.settings import LOGPROBS, STATED, VERDICT
from grayzone.grading.llm_graders.verdicts import verdict_options
from grayzone.grading.opinions import held_back_in_words
from grayzone.llm.address import checked_url
from grayzone.llm.clients import Clients
from grayzone.llm.conditions import SPEAKING_ORDERS
from grayzone.llm.messages import Message, message
from grayzone.llm.reply import unless_input_was_cut
from grayzone.llm.settings import Confirm
from grayzone.llm.throttle import as_they_finish
from grayzone.progress import Progress
from grayzone.store.responses import Response, Responses
from grayzone.store.scores import Grader, Score, Scores
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.llm.endpoint import Endpoint

_Ask = Callable[[Form, Response, list[Message]], Score]
# Trials hold no response, and do not mention JSON: an answer in JSON shows that the schema is honored.
_RUBRIC_TRIAL = [
    message("user", "This is a test. Give a reason of one word, any class, and a confidence of 50.")
]
_TRIAL = [message("user", "What is the probability, from 0 to 100, that a tossed coin lands heads?")]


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

    def count(self, scores: list[Score], form: Form, responses: Responses) -> None:
        self.misquoted += sum(form.misquotes(responses[s.row], s) for s in scores if s.reasoning)
        problems = [score.problem for score in scores if score.is_missing]
        self.scored, self.missing = self.scored + len(scores) - len(problems), self.missing + len(problems)
        self.last_problem = problems[-1] if problems else self.last_problem

    def __str__(self) -> str:
        summary = f"Stored {counted(self.scored, 'score')}."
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
    clients = Clients(keys)
    try:
        for model in filter(plan.request_count, plan.models):
            progress(f"Starting {model}", 0, 0)
            if plan.url is None:
                _run_locally(plan, clients, model, progress, graded)
            else:
                _run_on_server(plan, clients, plan.url, model, progress, graded)
            clients.unload()
    except GrayzoneError as error:
        raise GrayzoneError(f"{error}\n{graded}") from error
    finally:
        clients.cancel()
    return graded


def _run_locally(plan: Plan, clients: Clients, model: str, progress: Progress, graded: Graded) -> None:
    local = clients.local(model)

    def ask(form: Form, response: Response, messages: list[Message]) -> Score:
        return form.ask_local(local, response, messages)

    _score_rows(plan, model, plan.known_method(model) or LOGPROBS, ask, clients, progress, graded)


def _run_on_server(
    plan: Plan, clients: Clients, url: str, model: str, progress: Progress, graded: Graded
) -> None:
    endpoint = clients.endpoint(url)
    if plan.settings.rubric:
        wanted = {"model": model, "temperature": 0, **verdict_options(plan.classes)}
        method, options = VERDICT, endpoint.negotiate(_RUBRIC_TRIAL, wanted)[0]
    else:
        method, options = _try_endpoint(endpoint, model, plan.known_method(model))

    def ask(form: Form, response: Response, messages: list[Message]) -> Score:
        reply = endpoint.chat(messages, options)
        return form.read(
            response, reply, {**options, "messages": messages, **reply.request, "server": plan.url}
        )

    if plan.settings.batch:
        _submit(plan, endpoint, method, options, graded)
        return
    _score_rows(plan, model, method, ask, clients, progress, graded)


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
        form, read = form_of(grader.condition, grader.details, responses), []
        for row, reply in replies.items():
            messages = form.messages(responses[row])
            request = {**job.options, "messages": messages, "server": url}
            read.append(form.read(responses[row], unless_input_was_cut(reply, messages), request))
        scores.close_batch(job, grader, read)
        graded.count(read, form, responses)


def _try_endpoint(endpoint: "Endpoint", model: str, method: str | None) -> tuple[str, dict[str, Any]]:
    """Make a trial request, and return the method to use and the options to send with it."""
    wanted = OPTIONS[method] if method else {**OPTIONS[LOGPROBS], **OPTIONS[STATED]}
    options, reply = endpoint.negotiate(_TRIAL, {"model": model, "temperature": 0, **wanted})
    if method == LOGPROBS and not reply.first_tokens and not reply.problem:
        raise GrayzoneError(f"{endpoint.url} gives no logprobs for {model}. Use the stated method.")
    if method is None:
        ignores_schema = stated_probability(reply.text) is None
        method = LOGPROBS if ignores_schema and reply.first_tokens else STATED
    unused = ("response_format",) if method == LOGPROBS else ("logprobs", "top_logprobs")
    options = {name: value for name, value in options.items() if name not in unused}
    return method, options | ({"max_tokens": 1} if method == LOGPROBS and "max_tokens" in options else {})


def _score_rows(
    plan: Plan,
    model: str,
    method: str,
    ask: _Ask,
    clients: Clients,
    progress: Progress,
    graded: Graded,
) -> None:
    def score(task: tuple[Grader, int]) -> tuple[Grader, Score]:
        grader, response = task[0], plan.responses[task[1]]
        form = forms[grader.id]
        if grader.condition not in SPEAKING_ORDERS:
            return grader, ask(form, response, form.messages(response))
        return grader, score_after_debates(form, response, writers, partial(ask, form, response))

    debaters = plan.debaters_needed(model)
    writers = [clients.writer(each, TOKENS_PER_SPEECH) for each in debaters]
    # A model on this machine answers one request at a time.
    threads = plan.settings.concurrency if plan.url and all(each.url for each in debaters) else 1
    graders = [plan.grader(model, condition, method) for condition in plan.conditions]
    forms = {grader.id: form_of(grader.condition, grader.details, plan.responses) for grader in graders}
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


def _submit(plan: Plan, endpoint: "Endpoint", method: str, options: dict[str, Any], graded: Graded) -> None:
    from grayzone.llm import batch

    options = batch.fitted(endpoint, options)
    for condition in plan.conditions:
        grader = plan.grader(options["model"], condition, method)
        missing = plan.missing_rows(grader.model, condition, method)
        form = form_of(condition, grader.details, plan.responses)
        bodies = [(row, {**options, "messages": form.messages(plan.responses[row])}) for row in missing]
        for remote_id, rows in batch.submit(endpoint, bodies):
            plan.scores.add_batch(grader, endpoint.url, remote_id, rows, options)
            graded.submitted += len(rows)
