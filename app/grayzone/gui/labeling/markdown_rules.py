"""The Markdown parser, changed wherever CommonMark would drop characters that an auditor must see."""

import re
from functools import cache
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_inline import StateInline, emphasis

from grayzone.strings import UNSPACED

_MOST_CELLS = 1500
_LONGEST_FORMULA = 40  # In lines.
_AS_TYPED = re.compile(
    r"\$\$[^$]{1,1000}\$\$|\$(?=\S)[^$\n`]{1,200}(?<=\S)\$(?![\d\w])"
    r"|\\\((?:[^\\]|\\[^()]){1,500}\\\)|\\\[(?:[^\\]|\\[^\[\]]){1,1000}\\\]"
    r"|\\[^\n]"
    r"|(?<!\w)__\w{1,80}__"
    r"|://[^\s*`<>()\[\]]+"
)
_LINK = re.compile(r"(?<![A-Za-z0-9_\]])(!?)\[([^\[\]\n]{0,500})\](\((?:[^()\n]|\([^()\n]*\))++\))")
# Emphasis stands between words. Inside `2*3*4` or `(a)*b*(c)`, a star is arithmetic.
_BEFORE_EMPHASIS = re.compile(r"[^A-Za-z0-9)\]}^/.=+\\]")
_AFTER_EMPHASIS = re.compile(r"[^A-Za-z0-9]")
_UNSPACED = re.compile(f"[{UNSPACED}\u3000-\u303f\uac00-\ud7a3\uff00-\uffef]")
_INTERRUPTS = ["paragraph", "reference"]


@cache
def parser() -> MarkdownIt:
    """Return a parser whose tokens hold only the text's own characters, in their order."""
    made = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    made.disable(["reference", "entity", "autolink", "image", "html_block", "html_inline"])
    made.block.ruler.at("table", _table, {"alt": _INTERRUPTS})
    made.block.ruler.before("table", "formula", _formula, {"alt": _INTERRUPTS})
    made.inline.ruler.at("escape", _as_typed)
    made.inline.ruler.at("emphasis", _emphasis)
    made.inline.ruler.at("link", _link)
    return made


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a table, unless it has so many cells that laying it out would stall the window."""
    if not table(state, start, end, True):
        return False
    rows = sum(1 for _ in takewhile(lambda line: not state.isEmpty(line), range(start, end)))
    columns = state.src.count("|", state.bMarks[start], state.eMarks[start])
    return rows * columns <= _MOST_CELLS and (silent or table(state, start, end, False))


def _formula(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keep a displayed formula whole, or a line of it that starts with a minus would become a list."""
    first = state.bMarks[start] + state.tShift[start]
    closer = {"$$": "$$", "\\[": "\\]"}.get(state.src[first : first + 2])
    if closer is None or closer in state.src[first + 2 : state.eMarks[start]]:
        return False
    for line in range(start + 1, min(end, start + _LONGEST_FORMULA)):
        if closer in state.src[state.bMarks[line] : state.eMarks[line]]:
            if not silent:
                token = state.push("code_block", "code", 0)
                token.content = state.getLines(start, line + 1, state.blkIndent, True)
                token.map, state.line = [start, line + 1], line + 1
            return True
    return False


def _as_typed(state: StateInline, silent: bool) -> bool:
    """Take LaTeX, a backslash with what it escapes, `__init__` or an address as plain text."""
    if found := _AS_TYPED.match(state.src, state.pos, state.posMax):
        if not silent:
            state.pending += found[0]
        state.pos = found.end()
    return bool(found)


def _emphasis(state: StateInline, silent: bool) -> bool:
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    is_bold = state.src.startswith("**", start)
    # CommonMark wants a space beside `**「this」**`, which Japanese and Chinese never have.
    is_unspaced = is_bold and bool(_UNSPACED.search(before + after))
    may_open = bool(_BEFORE_EMPHASIS.match(before)) or (is_bold and before in "/." and after.isalpha())
    for each in state.delimiters[known:]:
        each.open = not after.isspace() if is_unspaced else each.open and may_open
        each.close = (
            not before.isspace() if is_unspaced else each.close and bool(_AFTER_EMPHASIS.match(after))
        )
    return True


def _link(state: StateInline, silent: bool) -> bool:
    """Parse a link or an image, and keep its address and title as they were typed."""
    if not (found := _LINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        end = state.posMax
        state.push("link_open", "a", 1).markup = found[1] + "["
        state.pos, state.posMax = found.span(2)
        state.md.inline.tokenize(state)
        state.push("link_close", "a", -1).markup = "]"
        state.push("address", "", 0).content = found[3]
        state.posMax = end
    state.pos = found.end()
    return True
