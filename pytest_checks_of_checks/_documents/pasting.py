"""What copying from a chat or a web page does to a file, and a parser's message doesn't name."""

from __future__ import annotations

import re

from .source import DocumentError

FENCE = re.compile(r"(?:`{3,}|~{3,}) *[\w+-]*\s*")
_WRAPPED = re.compile(r"(\s*)(`{3,}|~{3,}) *[\w+-]* *(\n.*\n)\2\s*", re.DOTALL)
_ODD_SPACES = "\u00a0\u2007\u202f"
# In the indent, or beside the punctuation that gives a file its structure.
_MISPLACED_SPACE = re.compile(rf"^[ \t-]*[{_ODD_SPACES}]|[:,=\[{{] *[{_ODD_SPACES}]|[{_ODD_SPACES}][=\]}}]")
_TAB_INDENT = re.compile(r"[ -]*\t")


def unfenced(text: str) -> str:
    """Without a Markdown fence around all of it. Every line keeps its number."""
    wrapped = _WRAPPED.fullmatch(text)
    return wrapped[1] + wrapped[3] if wrapped else text


def paste_damage(text: str, *, tabs_matter: bool = False) -> DocumentError | None:
    """The likely cause of errors in this text. Each of these can be harmless, so ask only after an error."""
    for number, line in enumerate(text.split("\n"), 1):
        if FENCE.fullmatch(line):
            return DocumentError("it is a Markdown fence. Keep only what is between the fences.", number)
        if _MISPLACED_SPACE.search(line):
            return DocumentError("it has a no-break space. Replace each with a plain space.", number)
        if tabs_matter and _TAB_INDENT.match(line):
            return DocumentError("it is indented with a tab. Indent YAML with spaces.", number)
    return None
