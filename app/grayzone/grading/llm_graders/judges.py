"""An LLM that is ready to grade: on a server, after a trial request, or on this machine."""

from typing import TYPE_CHECKING, Any

from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.answer_formats import AnswerFormat, lettered
from grayzone.grading.llm_graders.answer_json import json_format
from grayzone.grading.llm_graders.forms import Attempt, Form
from grayzone.grading.llm_graders.settings import LOGPROBS, STATED
from grayzone.grading.llm_graders.tag_format import TagList
from grayzone.llm.messages import Message, message
from grayzone.llm.reply import Reply
from grayzone.llm.transcripts import fill
from grayzone.store.response import Response

if TYPE_CHECKING:
    from grayzone.llm.endpoint import Endpoint
    from grayzone.llm.local import LocalModel

_LOCAL_REASONING_TOKENS = 160


class ServerJudge:
    """A model on a server. `method` and `options` are those that its trial showed it to take."""

    def __init__(self, endpoint: "Endpoint", model: str, answer: AnswerFormat, method: str | None) -> None:
        self.endpoint = endpoint
        wanted = answer.options(method) if method else answer.options(LOGPROBS) | answer.options(STATED)
        trial = [message("user", answer.trial)]
        options, reply = endpoint.negotiate(trial, {"model": model, "temperature": 0, **wanted})
        if method == LOGPROBS and not reply.first_tokens and not reply.problem:
            raise GrayzoneError(f"{endpoint.url} gives no logprobs for {model}. Use the stated method.")
        ignores_schema = (
            not reply.text.lstrip().startswith(("{", "`")) or answer.read(0, reply, STATED).is_missing
        )
        self.method = method or (LOGPROBS if ignores_schema and reply.first_tokens else STATED)
        unused = ("response_format",) if self.method == LOGPROBS else ("logprobs", "top_logprobs")
        self.options: dict[str, Any] = {name: value for name, value in options.items() if name not in unused}
        if self.method == LOGPROBS and "max_tokens" in options:
            self.options["max_tokens"] = 1

    def ask(self, form: Form, response: Response, messages: list[Message], with_reasons: bool) -> Attempt:
        options = self.options
        if with_reasons and self.method == STATED:
            options = _with_reasons(options, form.format.options(STATED, with_reasons=True))
        reply = self.endpoint.chat(messages, options)
        request = {**options, "messages": messages, **reply.request, "server": self.endpoint.url}
        return Attempt(form.read(response, reply, request), reply.too_long, reply.context)


class LocalJudge:
    """A model on this machine. Nothing holds it to JSON, so any reasons are asked for before its answer."""

    method = LOGPROBS

    def __init__(self, model: "LocalModel") -> None:
        self._model = model

    def ask(self, form: Form, response: Response, messages: list[Message], with_reasons: bool) -> Attempt:
        reply = reasons = Reply()
        answer = form.format
        if answer.is_prose:
            reply = self._model.generate(messages, answer.options(STATED)["max_tokens"])
        elif choice := form.details.get("choice"):
            reply = reasons = self._model.generate(messages, _LOCAL_REASONING_TOKENS)
            before = [*messages, message("assistant", reasons.text)]
            # The model keeps what it has read, so each further tag costs only its own question.
            choices = answer.classes if isinstance(answer, TagList) else [lettered(answer.classes)]
            asked = [[*before, message("user", fill(choice, choices=each))] for each in choices]
            messages = asked[0]
            if not reasons.problem:
                replies = list(map(self._first_tokens, asked))
                reply = answer.from_first_words(replies) if isinstance(answer, TagList) else replies[0]
        else:
            reply = self._first_tokens(messages)
        request = {"model": self._model.name, "messages": messages, "server": None}
        return Attempt(form.read(response, reply, request, reasons.text), reply.too_long, reply.context)

    def _first_tokens(self, messages: list[Message]) -> Reply:
        from grayzone.llm.local import UnfitPrompt

        try:
            first_tokens = self._model.first_tokens(messages)
        except UnfitPrompt as error:
            return error.reply
        return Reply(first_tokens[0][0], first_tokens=first_tokens)


def _with_reasons(taken: dict[str, Any], wanted: dict[str, Any]) -> dict[str, Any]:
    """Return the options that a server took, with a field and room for reasons."""
    options = dict(taken)
    if "max_tokens" in taken:
        options["max_tokens"] = max(taken["max_tokens"], wanted["max_tokens"])
    if "response_format" in taken:
        # The server may have refused some bounds, so its own fields stay.
        fields = (each["response_format"]["json_schema"]["schema"]["properties"] for each in (wanted, taken))
        options["response_format"] = json_format("verdict", next(fields) | next(fields))
    return options
