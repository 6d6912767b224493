"""The colors of code, from Pygments."""

from collections.abc import Iterator
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.styles import get_style_by_name
from pygments.token import Error, Name, Text, string_to_tokentype

# Some lexers take time that grows with the square of a line's length.
_LONGEST_CODE, _LONGEST_LINE = 8000, 400


def tokens_of(code: str, language: str) -> Iterator[tuple[str, str]]:
    """Return code in stretches, each with its kind of token, or "" where it has no color."""
    is_small = len(code) <= _LONGEST_CODE and max(map(len, code.split("\n"))) <= _LONGEST_LINE
    if not (is_small and language and language.lower() in _languages()):
        yield code, ""
        return
    for kind, text in _lexer(language.lower()).get_tokens(code):
        yield text, "" if kind in Text or kind in (Name, Error) else str(kind)


@cache
def color_of(kind: str, *, dark: bool) -> str | None:
    style, token = get_style_by_name("github-dark" if dark else "xcode"), string_to_tokentype(kind[6:])
    while not style.styles_token(token):
        token = token.parent
    color = style.style_for_token(token)["color"]
    return f"#{color}" if color else None


@cache
def _languages() -> frozenset[str]:
    """Return the known names. Asked for any other, Pygments would search all installed packages."""
    return frozenset(name for _, names, _, _ in get_all_lexers(plugins=False) for name in names)


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False, ensurenl=True)
