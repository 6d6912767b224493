"""A Hugging Face chat model on this machine."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError, first_line
from grayzone.llm.messages import Message
from grayzone.llm.reply import Reply, WritingFailed


class UnfitPrompt(GrayzoneError):
    """This one conversation is too long for the model, or of a shape that its template refuses."""


class LocalModel:
    """Runs on a GPU where there is one. A name is downloaded if need be; code in it is never run."""

    def __init__(self, name: str) -> None:
        import torch
        import transformers

        transformers.utils.logging.disable_progress_bar()
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        # A CPU without bfloat16 instructions would emulate them, far slower than float32.
        is_quick = torch.cuda.is_bf16_supported() if torch.cuda.is_available() else _cpu_has_bfloat16()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            network = transformers.AutoModelForCausalLM.from_pretrained(
                name, dtype=torch.bfloat16 if is_quick else torch.float32, trust_remote_code=False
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

    def first_tokens(self, messages: Sequence[Message], count: int = 20) -> list[tuple[str, float]]:
        """The likeliest first tokens of the model's answer, each with its log probability."""
        output, _ = self._run(self._encode(messages, answer_next=True), reuse_before=-1)
        # Logits in bfloat16 are so coarse that many rows would tie.
        head = self._network.get_output_embeddings()
        likely = output.logits[0, -1].topk(min(count, head.out_features)).indices
        coarse = output.logits[0, -1].float()
        fine = head.weight[likely].float() @ output.hidden_states[-1][0, -1].float()
        # Some models scale or cap their logits after the head, which only they know how to do.
        logits = fine if (fine - coarse[likely]).abs().max() < 0.5 else coarse[likely]
        logprobs = (logits - coarse.logsumexp(0)).tolist()
        return [
            (self._tokenizer.decode([token]), p) for token, p in zip(likely.tolist(), logprobs, strict=True)
        ]

    def reply_states(self, messages: Sequence[Message]) -> Floats:
        """(n_layers, width): each layer's output, averaged over the tokens of the last message."""
        whole = self._encode(messages, answer_next=False)
        before = self._encode(messages[:-1], answer_next=True) if len(messages) > 1 else []
        start = min(_shared_length(before, whole), len(whole) - 1)
        output, skipped = self._run(whole, reuse_before=start)
        layers = [states[0, start - skipped :].float().mean(0).cpu() for states in output.hidden_states[1:]]
        return np.stack(layers)

    def generate(self, messages: Sequence[Message], most_tokens: int, streamer: Any = None) -> Reply:
        """The likeliest reply, word by word."""
        import torch

        try:
            tokens = torch.tensor([self._encode(messages, answer_next=True)], device=self._network.device)
        except UnfitPrompt as error:
            return Reply(problem=str(error))
        room = min(most_tokens, self._longest - tokens.shape[1])
        written = self._network.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=room,
            do_sample=False,
            streamer=streamer,
            pad_token_id=self._tokenizer.eos_token_id,
        )[0, tokens.shape[1] :]
        text = self._tokenizer.decode(written, skip_special_tokens=True)
        return Reply(text.strip(), cut_off=len(written) == room)

    def stream(self, messages: Sequence[Message], most_tokens: int) -> Iterator[str]:
        from transformers import TextIteratorStreamer

        pieces = TextIteratorStreamer(self._tokenizer, skip_prompt=True, skip_special_tokens=True)
        with ThreadPoolExecutor(1) as pool:
            writing = pool.submit(self.generate, messages, most_tokens, pieces)
            # If it fails, the pieces would never end.
            writing.add_done_callback(lambda _: pieces.end())
            yield from pieces
        if problem := writing.result().problem:
            raise WritingFailed(problem)

    def _encode(self, messages: Sequence[Message], *, answer_next: bool) -> list[int]:
        from jinja2 import TemplateError

        try:
            tokens = self._tokenizer.apply_chat_template(
                list(messages), add_generation_prompt=answer_next, return_dict=False, enable_thinking=False
            )
        except TemplateError as error:
            raise UnfitPrompt(f"{self.name} refuses this conversation: {error}") from error
        if len(tokens) >= self._longest:
            raise UnfitPrompt(f"{len(tokens):,} tokens are more than {self.name} takes ({self._longest:,}).")
        return list(tokens)

    def _run(self, tokens: list[int], reuse_before: int) -> tuple[Any, int]:
        """One pass, and how many tokens it skipped since the last pass had begun with them too."""
        import torch

        cache, self._cache = self._cache, None
        skipped = 0 if cache is None else _shared_length(self._seen, tokens[:reuse_before])
        if 0 < skipped < len(self._seen):
            cache.crop(skipped - len(self._seen))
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


def _cpu_has_bfloat16() -> bool:
    import torch

    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
