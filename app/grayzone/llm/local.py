"""A Hugging Face chat model on this machine."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError, first_line
from grayzone.llm.gpu import gpu_failures_named
from grayzone.llm.habits import Habits
from grayzone.llm.messages import Message, fold_system, message
from grayzone.llm.reply import Reply, read_written
from grayzone.llm.thought import CHANNEL, CHANNEL_TEXT, CLOSE, OPEN, as_written, begins_opening_tag

_FIRST_TOKENS = 20


class UnfitPrompt(GrayzoneError):
    """This one conversation is too long for the model, or of a shape that its template refuses."""

    def __init__(self, problem: str, context: int = 0) -> None:
        super().__init__(problem)
        self.reply = Reply(problem=problem, too_long=bool(context), context=context)


class LocalModel:
    """A chat model, run on a GPU if there is one. It is downloaded if need be, and its code is never run."""

    def __init__(self, name: str) -> None:
        import torch
        import transformers

        transformers.utils.logging.disable_progress_bar()
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        dtype = (
            torch.bfloat16 if _suits_bfloat16(accelerator.type if accelerator else "cpu") else torch.float32
        )
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            network = transformers.AutoModelForCausalLM.from_pretrained(
                name, dtype=dtype, trust_remote_code=False
            )
            self._network = network.to(accelerator or "cpu").eval().requires_grad_(False)
        except Exception as error:  # The hub, its HTTP client and each weight format have their own errors.
            raise GrayzoneError(f"The model {name} could not be loaded: {first_line(error)}") from error
        if not self._tokenizer.chat_template:
            raise GrayzoneError(f"{name} is not a chat model: it has no chat template.")
        self.name = name
        config = network.config.get_text_config()
        self.state_shape: tuple[int, int] = config.num_hidden_layers, config.hidden_size
        self._longest = getattr(config, "max_position_embeddings", 1 << 30)
        self._seen: list[int] = []
        self._cache: Any = None
        added = self._tokenizer.added_tokens_decoder
        self._tags = {token.content: as_written(token.content) for token in added.values() if token.special}
        self._unwritten = {at for at, token in added.items() if self._tags.get(token.content) == ""}
        self._tags = {token: tag for token, tag in self._tags.items() if tag}
        # The prompt shows whether the template opens a thought, and `_write` then puts the tag back.
        self._habits = Habits(starts_in_thought=False)
        self._habits.lacks_system_role = not self._shows_system_prompt()

    def first_tokens(self, messages: Sequence[Message]) -> list[tuple[str, float]]:
        """Return the likeliest first tokens of the model's answer, each with its log probability.

        A model that sets out to think is given an empty thought, as templates do to turn thinking off.
        """
        prompt = self._encode(messages, answer_next=True)
        own = {tag: token for token, tag in self._tags.items()}
        empty_thought = f"\n{own.get(CLOSE, CLOSE)}\n\n"
        if not self._opens_thought(prompt):
            likely = self._next_tokens(prompt)
            if not begins_opening_tag(first := self._with_usual_tags(likely[0][0])):
                return likely
            empty_thought = f"{own.get(OPEN, OPEN)}\n{empty_thought}"
            if first == CHANNEL:
                empty_thought = f"{CHANNEL}final{CHANNEL_TEXT}"
        prompt += self._tokenizer.encode(empty_thought, add_special_tokens=False)
        return self._next_tokens(self._checked(prompt))

    def _next_tokens(self, prompt: list[int]) -> list[tuple[str, float]]:
        output, _ = self._run(prompt, reuse_before=-1)
        # Logits in bfloat16 are so coarse that many rows would tie.
        head = self._network.get_output_embeddings()
        likely = output.logits[0, -1].topk(min(_FIRST_TOKENS, head.out_features)).indices
        coarse = output.logits[0, -1].float()
        fine = head.weight[likely].float() @ output.hidden_states[-1][0, -1].float()
        # Some models scale or cap their logits after the head, which only they know how to do.
        logits = fine if (fine - coarse[likely]).abs().max() < 0.5 else coarse[likely]
        logprobs = (logits - coarse.logsumexp(0)).tolist()
        return [
            (self._tokenizer.decode([token]), p) for token, p in zip(likely.tolist(), logprobs, strict=True)
        ]

    def reply_states(self, messages: Sequence[Message]) -> Floats:
        """Return each layer's output, averaged over the last message's tokens, as (n_layers, width)."""
        whole = self._encode(messages, answer_next=False)
        before = self._encode(messages[:-1], answer_next=True) if len(messages) > 1 else []
        start = min(_shared_length(before, whole), len(whole) - 1)
        output, skipped = self._run(whole, reuse_before=start)
        layers = [states[0, start - skipped :].float().mean(0).cpu() for states in output.hidden_states[1:]]
        return np.stack(layers)

    def generate(self, messages: Sequence[Message], most_tokens: int) -> Reply:
        """Write the likeliest reply, word by word. A model that thinks first gets more than `most_tokens`."""
        return self._habits.answer(lambda limit: self._write(messages, limit), most_tokens)

    def stream(self, messages: Sequence[Message], most_tokens: int) -> Iterator[str]:
        return self._habits.stream(lambda limit: self._pieces(messages, limit), most_tokens)

    def _write(self, messages: Sequence[Message], limit: int | None, streamer: Any = None) -> Reply:
        import torch

        try:
            prompt = self._encode(messages, answer_next=True)
        except UnfitPrompt as error:
            return error.reply
        tokens = torch.tensor([prompt], device=self._network.device)
        room = min(limit or self._longest, self._longest - len(prompt))
        with gpu_failures_named(self.name, self._network.device.type):
            written = self._network.generate(
                tokens,
                attention_mask=torch.ones_like(tokens),
                max_new_tokens=room,
                do_sample=False,
                streamer=streamer,
                pad_token_id=self._tokenizer.eos_token_id,
            )[0, len(prompt) :]
        text = (OPEN if self._opens_thought(prompt) else "") + self._decode(written.tolist())
        reply = read_written(text, "", ending="length" if len(written) == room else "stop")
        # Where its context is what ended the thought, more room would only repeat it.
        if reply.problem and reply.cut_off and room != limit:
            return replace(reply, cut_off=False, too_long=True, context=self._longest)
        return replace(reply, text=reply.text.strip())

    def _pieces(self, messages: Sequence[Message], limit: int | None) -> Generator[str | Reply]:
        from transformers import TextIteratorStreamer

        with suppress(UnfitPrompt):
            if self._opens_thought(self._encode(messages, answer_next=True)):
                yield OPEN
        decoder: Any = SimpleNamespace(decode=self._decode)
        pieces = TextIteratorStreamer(decoder, skip_prompt=True)
        with ThreadPoolExecutor(1) as pool:
            writing = pool.submit(self._write, messages, limit, pieces)
            # If it fails, the pieces would never end.
            writing.add_done_callback(lambda _: pieces.end())
            yield from pieces
        yield writing.result()

    def _decode(self, tokens: list[int]) -> str:
        """Decode all but the special tokens. The tags of thought stay, even where they are special."""
        kept = [token for token in tokens if token not in self._unwritten]
        return self._with_usual_tags(str(self._tokenizer.decode(kept)))

    def _with_usual_tags(self, text: str) -> str:
        for token, tag in self._tags.items():
            text = text.replace(token, tag)
        return text

    def _opens_thought(self, prompt: list[int]) -> bool:
        return self._with_usual_tags(str(self._tokenizer.decode(prompt[-8:]))).rstrip().endswith(OPEN)

    def _shows_system_prompt(self) -> bool:
        """Say whether the template shows a system prompt. Some refuse the turn, or silently drop it."""
        from jinja2 import TemplateError

        turns = [message("system", "A sample system prompt."), message("user", "Hello.")]
        try:
            return turns[0]["content"] in self._tokenizer.apply_chat_template(turns, tokenize=False)
        except TemplateError:
            return False

    def _encode(self, messages: Sequence[Message], *, answer_next: bool) -> list[int]:
        from jinja2 import TemplateError

        folded = fold_system(messages)
        try:
            tokens = self._tokenizer.apply_chat_template(
                folded if self._habits.lacks_system_role else list(messages),
                add_generation_prompt=answer_next,
                return_dict=False,
                enable_thinking=False,
            )
        except TemplateError as error:
            if folded != list(messages):
                return self._encode(folded, answer_next=answer_next)
            raise UnfitPrompt(
                f"The chat template of {self.name} refuses this conversation: {error}"
            ) from error
        return self._checked(list(tokens))

    def _checked(self, tokens: list[int]) -> list[int]:
        if len(tokens) >= self._longest:
            problem = f"{len(tokens):,} tokens are more than {self.name} takes ({self._longest:,})."
            raise UnfitPrompt(problem, self._longest)
        return tokens

    def _run(self, tokens: list[int], reuse_before: int) -> tuple[Any, int]:
        """Run the network. Return its output, and how many opening tokens it reused from the last run."""
        import torch

        cache, self._cache = self._cache, None
        skipped = 0 if cache is None else _shared_length(self._seen, tokens[:reuse_before])
        if 0 < skipped < len(self._seen):
            cache.crop(skipped - len(self._seen))
        with gpu_failures_named(self.name, self._network.device.type):
            output = self._network(
                torch.tensor([tokens[skipped:]], device=self._network.device),
                cache=cache if skipped else None,
                use_cache=True,
                output_hidden_states=True,
                logits_to_keep=1,
            )
        kept = getattr(output, "cache", None)
        # Only plain attention can be wound back: a sliding window or a recurrent state has forgotten.
        if kept is not None and all(type(layer).__name__ == "DynamicLayer" for layer in kept.layers):
            self._seen, self._cache = tokens, kept
        return output, skipped


def _suits_bfloat16(device_type: str) -> bool:
    """Say whether to use bfloat16. It halves a GPU's memory, but a chip that must emulate it is slower."""
    import torch

    if device_type != "cpu":
        return device_type != "cuda" or bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
