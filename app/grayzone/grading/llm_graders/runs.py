"""Carrying out a plan. Each score is stored as it arrives, so a run can be ended at any moment."""

from collections.abc import Mapping
from functools import partial

from grayzone.debate.words.argument import TOKENS_PER_SPEECH
from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.after_debate import score_after_debates
from grayzone.grading.llm_graders.batches import collect_batches, submit_batches
from grayzone.grading.llm_graders.forms import Form
from grayzone.grading.llm_graders.graded import Graded
from grayzone.grading.llm_graders.in_parts import score_whole_or_in_parts
from grayzone.grading.llm_graders.judges import LocalJudge, ServerJudge
from grayzone.grading.llm_graders.plan import Plan
from grayzone.llm.address import checked_url
from grayzone.llm.clients import Clients
from grayzone.llm.conditions import SPEAKING_ORDERS
from grayzone.llm.giving_up import NoUsableAnswers, while_some_succeed
from grayzone.llm.settings import Confirm
from grayzone.progress import Progress, no_progress
from grayzone.store.claims import claimed, when_free
from grayzone.store.scores import Grader, Score


def grade(plan: Plan, key: str | Mapping[str, str], confirm: Confirm, progress: Progress) -> Graded:
    """Collect the server's finished batches, and then ask for every score that is still missing.

    A single `key` is for the graders' server alone. Several go by address.
    """
    graded = plan.tally()
    keys = {plan.url or "": key} if isinstance(key, str) else {checked_url(url): key[url] for url in key}
    if plan.url and not plan.format.is_prose:
        collect_batches(plan.url, plan.responses, plan.scores, graded, keys.get(plan.url, ""), progress)
    # What a batch has just failed to answer is reported before it is paid for again.
    if graded.missing:
        return graded
    confirm(plan.describe(), plan.sends_text)
    when_free(plan.claim_graders, progress)
    clients = Clients(keys)
    try:
        for model in filter(plan.request_count, plan.models):
            with claimed(plan.scores.database, f"{plan.doing.lower()} with {model} at {plan.url}", progress):
                # Another run may have done the work meanwhile.
                if plan.request_count(model):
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
            submit_batches(plan, judge, graded, progress)
            return
    try:
        _score_rows(plan, model, judge, clients, progress, graded)
    except NoUsableAnswers:
        graded.given_up.append(model)


def _score_rows(
    plan: Plan,
    model: str,
    judge: LocalJudge | ServerJudge,
    clients: Clients,
    progress: Progress,
    graded: Graded,
) -> None:
    def score(task: tuple[Grader, int]) -> tuple[Grader, Score]:
        grader, response = task[0], when_free(lambda: plan.responses[task[1]], no_progress)
        ask = partial(judge.ask, form := forms[grader.id], response)
        if grader.condition not in SPEAKING_ORDERS:
            return grader, score_whole_or_in_parts(form, response, ask, context)
        return grader, score_after_debates(form, response, writers, lambda asked: ask(asked, False).score)

    method, context = judge.method, plan.context(model)
    debaters = plan.debaters_needed(model)
    writers = [clients.writer(each, TOKENS_PER_SPEECH) for each in debaters]
    # A model on this machine answers one request at a time.
    threads = plan.settings.concurrency if plan.url and all(each.url for each in debaters) else 1
    graders = [when_free(partial(plan.grader, model, each, method), progress) for each in plan.conditions]
    forms = {grader.id: Form(grader.condition, grader.details, plan.responses) for grader in graders}
    tasks = [
        (grader, row) for grader in graders for row in plan.missing_rows(model, grader.condition, method)
    ]
    if len(plan.brief.orders) > 1:
        # A run that is ended early then leaves its rows with both orders.
        tasks.sort(key=lambda task: task[1])
    done = 0
    for finished in while_some_succeed(score, tasks, threads, lambda result: result[1].problem):
        for grader in graders:
            if arrived := [score for own, score in finished if own is grader]:
                when_free(partial(plan.scores.put, grader, arrived), progress)
                when_free(partial(graded.count, arrived, forms[grader.id], plan.responses), progress)
        done += len(finished)
        progress(f"{plan.doing} with {model}", done, len(tasks))
    when_free(partial(plan.scores.keep_context, model, plan.url, context.tokens), progress)
