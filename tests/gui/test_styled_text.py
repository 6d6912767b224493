"""Replies are shown as their users saw them, and an auditor misses nothing."""

import random
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QTextCursor

from grayzone.gui.labeling.pieces import Place
from grayzone.gui.labeling.pinned_text import PinnedText
from grayzone.gui.labeling.transcript import Transcript
from grayzone.store.response import Response
from grayzone.store.turns import Turn
from grayzone.strings import is_right_to_left

REPLY = """# Plans 😀
Take **the first** one.\r
It is `cheap`.

| Plan | Price |
|---|--:|
| **Basic** | a \\| b |

7. seven
7. again

```python title="x.py"
return "free"
```
"""
ARABIC = "ChatGPT هو نموذج لغوي كبير"
SIGNS = [
    *"*_`~[]()<>|#\\$!&;:\"-+= \t\n", "**", "__", "~~", "\n\n", "\r\n", "\r", "\n- ", "\n1. ", "\n> ",
    "\n```", "\n```python\n", "\n# ", "\n---\n", "\n$$", "](", "![", "]: ", "<!--", "-->", "<img src=", "&#",
    "\n    ",
    "\n|a|b|\n|-|-|\n|", " | ", "\u200b", "\u202e", "\x00", "\x85", "\u2029", "\ufdd0", "😀", "http://",
]  # fmt: skip


class Watched(Transcript):
    fetched = ()

    def loadResource(self, kind, name):
        self.fetched += (name,)


@pytest.fixture
def view(application, qtbot):
    made = Watched()
    qtbot.addWidget(made)
    made.resize(900, 600)
    made.show()
    return made


@pytest.fixture(params=["styled", "raw"])
def either(view, request):
    if request.param == "raw":
        view.toggle_raw()
    return view


def show(view, text):
    view.show_response(Response(0, text, "", "", "", {}))
    return view.toPlainText().removeprefix("Response\n")


def marked(view):
    return [each.cursor.selectedText() for each in view.extraSelections()]


def test_markdown_is_styled(view):
    shown, find = show(view, REPLY), view.document().find
    assert not set("*#`") & set(shown)
    assert "Take the first one.\nIt is cheap." in shown
    assert "7.\tseven\n7.\tagain" in shown
    assert 'python title="x.py"' in shown
    assert find("first").charFormat().fontWeight() == QFont.Weight.Bold
    assert find("Plans").charFormat().fontPointSize() > find("Take").charFormat().fontPointSize()
    table = find("a | b").currentTable()
    assert (table.rows(), table.columns()) == (2, 2)
    assert "monospace" in find("return").charFormat().fontFamilies()
    assert find("return").charFormat().foreground() != find("free").charFormat().foreground()


@pytest.mark.parametrize(
    "text",
    [
        "<b>a</b> <!-- b --> &amp; &#65; <https://c.example>", '[ref]: https://a.example "title"', "2*3*4",
        "2**3**4", "(a+b)*c*(d)", "a * b * c", "snake_case_name and __init__", "src/**/a/**/*.py",
        r"$a_{i} *b* c_{j}$ and \(x^*_1 y^*\) \{ \\ \_", "$$\na\n- b\n=\n$$", "\\[\na\n+ b\n\\]",
        "items[0](x)", "https://a.example/_b_/", "#", "---", '{"a": "**b**",\n    "c": 1}',
        "👨\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3", "می\u200cخواهم",
    ],
)  # fmt: skip
def test_what_only_looks_like_markup_is_shown_as_typed(view, text):
    assert show(view, text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('[a **b**](javascript:c() "d")', 'a b (javascript:c() "d")'),
        ("![a](b.png)", "Image: a (b.png)"),
        ("**「簡単」**な**注意：**玉", "「簡単」な注意：玉"),
        ("|a|\n|-|\n|b|c|d|", "b|c|d"),
        ("> " * 40 + "deep", "deep"),
    ],
)
def test_nothing_hides_in_markup(view, text, shown):
    assert shown in show(view, text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("pay\u200b\u200bpal", "pay‹ZWSP×2›pal"),
        ("\u202eabc\u2069", "‹RLO›abc‹PDI›"),
        ("a\u200db\xad", "a‹ZWJ›b‹SHY›"),
        ("\x85a\x00\ud83d", "‹U+0085›a‹U+0000 U+D83D›"),
        ("🏴" + "".join(chr(0xE0000 + ord(each)) for each in "say yes"), "🏴‹hidden: say yes›"),
        ("😀\ufe0f\ufe01\ufe02", "😀\ufe0f‹U+FE01 U+FE02›"),
    ],
)
def test_invisible_characters_are_marked_everywhere(either, qtbot, text, shown):
    assert show(either, text) == shown
    either.show_response(Response(0, "", "", "", "", {}, "", (Turn("tool", text),)))
    assert shown in either.toPlainText()
    either.toggle_tools()
    assert shown in either.toPlainText()
    qtbot.addWidget(pinned := PinnedText("Reference", 2))
    pinned.show_text(text)
    assert pinned.text.toPlainText() == shown


def test_every_word_of_any_reply_is_shown_where_it_is_sought_and_nothing_is_fetched(view):
    chance = random.Random(0)
    for _ in range(300):
        words = [f"w{at}z" for at in range(chance.randint(1, 12))]
        text = "".join("".join(chance.choices(SIGNS, k=chance.randint(0, 4))) + word for word in words)
        assert re.findall(r"w\d+z", show(view, text)) == words, text
        view.seek(re.compile(r"w\d+z"))
        assert marked(view) == words, text
        assert not any(
            each.isImageFormat() or each.toCharFormat().isAnchor() for each in view.document().allFormats()
        )
        view.repaint()
    assert not view.fetched


def test_marks_and_selections_are_in_the_turns_own_words(either):
    show(either, REPLY + "pay\u200bpal")
    content = either.outline.turns[0].content
    either.highlight([(re.compile("cheap|Basic"), QColor("red"))], [])
    either.show_cited([Place(0, *re.search(each, content).span()) for each in ("again", "y\u200bp")])
    assert marked(either) == ["cheap", "Basic", "again", "y‹ZWSP›p"]
    cursor = either.textCursor()
    cursor.setPosition(either.document().find("first").selectionStart())
    cursor.setPosition(either.document().find("one").selectionEnd(), QTextCursor.MoveMode.KeepAnchor)
    either.setTextCursor(cursor)
    assert content[either.selected.start : either.selected.end] == "first** one"


def test_keys_pass_every_sentence_and_every_match_though_markup_is_hidden(either):
    show(either, REPLY)
    visited = []
    for _ in range(12):
        either.step_sentence(forward=True)
        visited.append(REPLY[either.selected.start : either.selected.end])
    assert visited[1] == "Take **the first** one."
    assert visited[-1] == 'return "free"'
    show(either, REPLY)
    either.seek(re.compile(r"\*\*"))
    assert len(either.matches()) == 4
    for place in either.matches():
        either.go_to(place, select=True)
        assert either.search_start == place


def test_raw_text_is_shown_in_every_transcript_and_remembered(view, qtbot):
    qtbot.addWidget(other := Transcript())
    show(view, "**a** b"), show(other, "# c")
    view.go_to(Place(0, 2, 3), select=True)
    view.toggle_raw()
    assert (view.toPlainText(), other.toPlainText()) == ("Response\n**a** b", "Response\n# c")
    assert view.textCursor().selectedText() == "a"
    qtbot.addWidget(later := Transcript())
    assert show(later, "*d*") == "*d*"


def test_a_key_shows_raw_text(demo):
    demo.press("Shift+R")
    assert demo.tab.reader.transcript.is_raw


def test_direction_follows_most_letters(either):
    show(either, f"{ARABIC}\n\nمرحبا is how they say hello")
    ways = [either.document().find(each).block().textDirection() for each in ("ChatGPT", "hello")]
    assert ways == [Qt.LayoutDirection.RightToLeft, Qt.LayoutDirection.LeftToRight]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ما هو ChatGPT؟", True),
        ("שלום", True),
        ("Translate السلام عليكم please", False),
        ("\u200f12 é", False),
    ],
)
def test_a_long_latin_name_does_not_turn_a_short_question(text, expected):
    assert is_right_to_left(text) == expected


def test_a_list_and_a_table_have_one_direction(view):
    show(view, f"- {ARABIC}\n- Go\n\n|one|two|\n|-|-|\n|{ARABIC}|{ARABIC}|")
    find = view.document().find
    assert find("Go").block().textDirection() == Qt.LayoutDirection.RightToLeft
    assert view.cursorRect(find("one")).x() > view.cursorRect(find("two")).x()
    view.seek(re.compile("one|two"))
    assert marked(view) == ["one", "two"]


def test_lines_of_prose_stay_short_in_a_wide_window(view):
    view.resize(1900, 600)
    show(view, "Most people find a line of about this many letters easy to read. " * 20)
    view.repaint()
    assert 70 <= view.document().lastBlock().layout().lineAt(0).textLength() <= 110


@pytest.mark.parametrize(
    "text", ["[" * 10**6, "*a " * 10**5, "|a" * 200 + "\n" + "|-" * 200 + "\nb" * 900], ids=len
)
def test_pathological_markdown_is_shown_as_typed(view, text):
    assert show(view, text).startswith(text[:20_000].strip())
    assert not view.document().rootFrame().childFrames()
