"""Markdown as blocks. Only markup is ever left out: a text that would lose more is shown as typed."""

import json
import re
from functools import lru_cache
from itertools import accumulate

from markdown_it.token import Token

from grayzone.gui.labeling.blocks import Block, Run, as_typed
from grayzone.gui.labeling.invisibles import masked
from grayzone.gui.labeling.markdown_rules import parser
from grayzone.gui.labeling.syntax import tokens_of
from grayzone.strings import is_right_to_left

MARKUP = re.compile(r"[\s*_~`#>|:=+\-\\]*")
_PARTS = re.compile(r"[^\s|]+|\||\s+")
# Parsing and layout cost by the sign. No text that is meant to be read is a fifth signs, at length.
_SIGNS, _MOST_SIGNS, _MOST_SIGNS_SHARE = "*_~`|[>$\\\n", 2000, 0.2
_BULLETS = "•◦▪"


class _WouldHide(Exception):
    """The parser left out more than markup."""


@lru_cache(maxsize=256)
def styled(text: str) -> list[Block]:
    """Return a text's blocks. They are kept, since each fold and each resize writes the page again."""
    if _is_json(text):
        lines = as_typed(text, is_code=True)
        return [Block("line", [run._replace(style=("fixed",)) for run in each.runs]) for each in lines]
    if sum(map(text.count, _SIGNS)) > max(_MOST_SIGNS, _MOST_SIGNS_SHARE * len(text)):
        return as_typed(text)
    try:
        blocks = _Parsing(text).blocks
    except _WouldHide:
        return as_typed(text)
    has_text = any(run.start is not None for block in blocks for run in block.all_runs())
    return blocks if has_text else as_typed(text)


def _is_json(text: str) -> bool:
    try:
        return text.lstrip().startswith(("{", "[")) and json.loads(text, strict=False) is not None
    except (ValueError, RecursionError):
        return False


class _Parsing:
    """One pass over the parser's tokens. They carry no offsets, so each is looked up after the one before."""

    def __init__(self, text: str) -> None:
        self.blocks: list[Block] = []
        self._text = text
        # Of the same length as the text, so that an offset holds for both.
        self._source = masked(text).replace("\r\n", " \n").replace("\r", "\n")
        self._lines = [0, *accumulate(len(line) + 1 for line in self._source.split("\n"))]
        self._at = self._lists = self._quotes = self._directed = 0
        self._row_end = 0
        self._style: tuple[str, ...] = ()
        self._awaits_text = False
        for token in parser().parse(self._source):
            self._read(token)
        self._skip_to(len(text))

    def _read(self, token: Token) -> None:
        if token.map and token.type != "inline":
            self._skip_to(self._lines[token.map[0]])
        match token.type:
            case "bullet_list_open" | "ordered_list_open" | "bullet_list_close" | "ordered_list_close":
                self._lists += token.nesting
            case "blockquote_open" | "blockquote_close":
                self._quotes += token.nesting
            case "list_item_open":
                self._start_item(token)
            case "list_item_close":
                self._awaits_text = False
            case "paragraph_open" | "heading_open":
                block = self.blocks[-1] if self._awaits_text else self._start("paragraph")
                block.is_spaced |= not token.hidden
                block.kind = "paragraph" if token.tag == "p" else "heading"
                self._style, self._awaits_text = () if token.tag == "p" else (token.tag,), False
            case "inline":
                block = self.blocks[-1]
                (block.rows[-1][-1] if block.rows else block.runs).extend(self._inline(token))
            case "fence" | "code_block":
                self._code(token)
            case "hr":
                self._start("rule")
            case _:
                self._read_table(token)
        if token.level == 0 and token.nesting <= 0:
            self._direct(self.blocks[self._directed :])
            self._directed = len(self.blocks)

    def _read_table(self, token: Token) -> None:
        if token.type == "table_open":
            self._start("table")
        elif token.type == "tr_open" and token.map:
            self.blocks[-1].rows.append([])
            self._row_end = self._lines[token.map[1]] - 1
        elif token.type in ("th_open", "td_open"):
            self.blocks[-1].rows[-1].append([])
            self._style = ("strong",) if token.tag == "th" else ()
            if token.tag == "th":
                self.blocks[-1].alignments.append(str(token.attrs.get("style", "")).partition(":")[2])
        elif token.type == "tr_close" and (surplus := self._source[self._at : self._row_end].rstrip(" \t|")):
            # The parser drops the cells that the header has no column for.
            self.blocks[-1].rows[-1][-1] += self._take(surplus, ())

    def _start(self, kind: str) -> Block:
        self._awaits_text = False
        self.blocks.append(Block(kind, lists=self._lists, quotes=self._quotes, is_spaced=True))
        return self.blocks[-1]

    def _start_item(self, token: Token) -> None:
        block = self._start("paragraph")
        marker = self._take(token.info + token.markup, ())
        if token.markup in "-*":
            marker = [Run(None, _BULLETS[(self._lists - 1) % len(_BULLETS)])]
        block.runs, block.hangs, self._awaits_text = [*marker, Run(None, "\t")], True, True
        block.is_spaced = len(self.blocks) - 1 == self._directed

    def _inline(self, token: Token) -> list[Run]:
        runs, style = [], self._style
        for child in token.children or []:
            if child.nesting:
                self._take(child.markup, ())
                style = (*style, child.tag) if child.nesting > 0 else style[:-1]
                if child.markup == "![":
                    runs.append(Run(None, "Image: ", ("aside",)))
            elif child.type in ("softbreak", "hardbreak"):
                runs.append(Run(None, "\n", style))
            elif child.type == "code_inline":
                self._take(child.markup, ())
                runs += self._take(child.content, (*style, "fixed", "chip"))
                self._take(child.markup, ())
            elif child.type == "address":
                runs += [Run(None, " "), *self._take(child.content, ("aside",))]
            else:
                runs += self._take(child.content, style)
        return runs

    def _code(self, token: Token) -> None:
        runs, info = self._start("code").runs, token.info.strip()
        self._take(token.markup, ())
        if info:
            runs += [*self._take(info, ("aside",)), Run(None, "\n")]
        if token.type == "fence" and token.map:
            self._skip_to(self._lines[token.map[0] + 1])
        for text, kind in tokens_of(token.content, info.partition(" ")[0]):
            for index, line in enumerate(text.split("\n")):
                runs += [Run(None, "\n", ("fixed",))] * bool(index) + self._take(line, ("fixed", kind))
        if runs and runs[-1].text == "\n":
            runs.pop()

    def _take(self, text: str, style: tuple[str, ...]) -> list[Run]:
        """Return the runs for the next characters that the parser kept."""
        if not text.strip() and not self._source.startswith(text, self._at):
            return [Run(None, text, style)]
        start = self._source.find(text, self._at)
        if start >= 0 and MARKUP.fullmatch(self._source, self._at, start):
            self._at = start + len(text)
            return [Run(start, self._text[start : self._at].replace("\r", " "), style)] if text else []
        # The parser changes some white space, and unescapes a table's pipes.
        if len(parts := _PARTS.findall(text)) == 1:
            raise _WouldHide
        return [run for part in parts for run in self._take(part, style)]

    def _skip_to(self, offset: int) -> None:
        if offset > self._at:
            if not MARKUP.fullmatch(self._source, self._at, offset):
                raise _WouldHide
            self._at = offset

    @staticmethod
    def _direct(blocks: list[Block]) -> None:
        """Give one direction to a paragraph, or to a whole list or table. Code and addresses have no vote."""
        runs = (run for block in blocks for run in block.all_runs())
        if is_right_to_left("".join(run.text for run in runs if not {"fixed", "aside"} & set(run.style))):
            for block in blocks:
                block.is_right_to_left = block.kind != "code"
