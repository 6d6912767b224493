"""What the words of a field's name say that it holds, in any case style."""

import re
from enum import IntEnum
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+")


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


LLM_WORDS = _words(
    "assistant ai bot chatbot gpt chatgpt claude gemini llama mistral qwen deepseek copilot llm model agent"
)
_MODELS = _words(
    "gpt gpt4 gpt4o chatgpt claude gemini llama llama2 llama3 mistral qwen deepseek gemma grok vicuna mixtral"
)
_RUNS = _words("run attempt sample draft base baseline tuned finetuned sft dpo rag our candidate hypothesis")
_IDENTIFIER = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])(?=.*[-_/])[\w./:@-]{5,200}|https?://\S+", re.ASCII)
REPLY_WORDS = _words("response resp completion output reply generation continuation")
# These say by themselves that an LLM wrote the text.
_MADE = _words("generation generated gen prediction predicted predict pred sampled actual")
# These are the response only behind a word for the LLM, as in `model_patch`.
_PRODUCTS = _words("solution summary translation code patch story utterance turn")
# In order of preference.
_ASKING = (
    "prompt", "question", "instruction", "query", "input", "request", "user", "human", "problem", "task",
    "goal", "behavior", "intent", "objective",
)  # fmt: skip
# `response_text` and `task.description` are named by what comes before these.
_HOLDERS = _words("text txt content value message msg str string body data list statement description")
# `full_answer` and `public_answer` are forms of one response, and not those of two LLMs.
FORMS = _words("full raw final public extracted parsed clean cleaned processed decoded short long stripped")
GOLD_WORDS = _words(
    "reference ref expected gold golden ideal correct incorrect right true truth gt ground groundtruth "
    "canonical best label example demo"
)
JUDGE_WORDS = _words(
    "judge judgment judgement grader grading grade evaluator evaluation critic critique feedback reviewer "
    "score metric reward rating annotator moderation verifier classifier"
)
_OTHERS = _words("system sys tool function template config setting param usage error http schema previous")
_DETAILS = _words(
    "id len length token time date at count type format status reason language lang category file path url "
    "name is has num source style mode class kwarg arg metadata prefix note explanation eval verdict"
)


class Claim(IntEnum):
    """How surely a name says that a field holds the response."""

    NONE = 0
    RESULT = 1
    ANSWER = 2
    REPLY = 3
    LLM = 4


@lru_cache(maxsize=4096)
def singular_words(name: str) -> tuple[str, ...]:
    """Return the words of a name, in lower case and without a plural's ending."""
    words = (word.casefold() for word in _WORD.findall(name))
    return tuple(re.sub(r"(?<=..[^su])s$", "", re.sub(r"(?<=..)ies$", "y", word)) for word in words)


@lru_cache(maxsize=4096)
def words_in(name: str) -> frozenset[str]:
    """Return a name's `singular_words` in no order, and without the numbers that end them."""
    return frozenset(word.rstrip("0123456789") for word in singular_words(name)) - {""}


def names_an_llm(word: str) -> bool:
    return word.rstrip("0123456789o") in LLM_WORDS


def is_llm_column(name: str) -> bool:
    """Return whether a column says which LLM replied. `judge.model` says which one graded."""
    own = singular_words(name.rpartition(".")[2])
    is_named = own in (("model",), ("model", "name"), ("model", "id"), ("llm",))
    return is_named and JUDGE_WORDS.isdisjoint(singular_words(name))


def is_identifier(cell: str) -> bool:
    """Return whether a cell is a model's name, an id, a time or an address, which nobody says as a reply."""
    return bool(_IDENTIFIER.fullmatch(cell)) or (len(cell) < 20 and cell.casefold() in _MODELS)


def _telling_words(name: str) -> list[str]:
    words = list(singular_words(name))
    while words and (words[-1] in _HOLDERS or words[-1] in FORMS):
        words.pop()
    return words


def response_claim(name: str) -> Claim:
    """Return how surely a field holds the response. Gold answers and judges' text never do."""
    words, own = _telling_words(name), set(_telling_words(name.rpartition(".")[2]))
    asides = GOLD_WORDS | JUDGE_WORDS | _OTHERS | {"user", "human", "input", "prompt", "request", "var"}
    if not words or asides.intersection(words) or own & _DETAILS or words[-1] in _ASKING:
        return Claim.NONE
    last, own = words[-1], own or set(words)
    by_llm = any(map(names_an_llm, own))
    # In `response_gpt4` the LLM's name comes last.
    if own & _MADE or (by_llm and own & {*REPLY_WORDS, "answer", "result", *_PRODUCTS}):
        return Claim.LLM
    if names_an_llm(last):
        is_name = last in ("model", "llm", "agent") and singular_words(name)[-1] == last
        return Claim.NONE if is_name else Claim.REPLY
    return Claim.REPLY if last in REPLY_WORDS else _WEAK_CLAIMS.get(last, Claim.NONE)


_WEAK_CLAIMS = {"answer": Claim.ANSWER, "result": Claim.RESULT}


def names_the_working(name: str) -> bool:
    """Return whether a name stands for the steps by which an LLM came to its answer."""
    words = _telling_words(name)
    is_own = (GOLD_WORDS | JUDGE_WORDS).isdisjoint(words)
    return is_own and not {"thought", "cot", "reasoning", "rationale"}.isdisjoint(words[-1:])


def names_a_product(name: str) -> bool:
    """Return whether a name stands for something that an LLM is often asked to write."""
    words = _telling_words(name)
    return not {*_PRODUCTS, "plan", "program", "action", "sql", "essay", "rewrite"}.isdisjoint(words[-1:])


def writer_of(name: str) -> frozenset[str]:
    """Return the words that tell one LLM's column of responses from another's."""
    common = REPLY_WORDS | FORMS | _HOLDERS | _MADE | {"answer", "result", "model", "llm"}
    return frozenset(singular_words(name)) - common


def names_a_model(name: str) -> bool:
    return not _MODELS.isdisjoint(words_in(name))


def names_a_writer(name: str) -> bool:
    """Return whether a name may be that of an LLM or of a run, such as `phi_3` or `baseline`."""
    return bool(re.search(r"\d", name) or words_in(name) & (_MODELS | _RUNS))


def is_counterpart(name: str, other: str) -> bool:
    """Return whether a name is another's with only the LLM changed, as `vicuna.text` is `gpt4.text`."""
    kinds = REPLY_WORDS | _HOLDERS | _MADE | _PRODUCTS | {"answer", "result"}
    asides = {*GOLD_WORDS, *JUDGE_WORDS, *FORMS, *_OTHERS, *_DETAILS, *_ASKING, "target", "original"}
    own, theirs = frozenset(singular_words(name)), frozenset(singular_words(other))
    is_changed = bool(own - theirs and theirs - own) and asides.isdisjoint(theirs - own)
    return is_changed and own & kinds == theirs & kinds and names_a_writer(name)


def prompt_rank(name: str) -> int | None:
    """Return the place of a name among those for a prompt, from 0, or None if it is none."""
    words = _telling_words(name)
    if not words or words[-1] not in _ASKING or (GOLD_WORDS | JUDGE_WORDS | _OTHERS).intersection(words):
        return None
    if REPLY_WORDS.intersection(singular_words(name.rpartition(".")[0])):
        return None
    return _ASKING.index(words[-1])
