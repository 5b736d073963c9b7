"""Telling kinds of text apart, and writing a text another way."""

from __future__ import annotations

import re

from ..._base.values import MISSING, Json
from ..._documents.json_format import parse_strict
from ..._documents.source import DocumentError

_PLAIN_WORD = re.compile(r"""["'(]?[^\W\d_]+(?:['-][^\W\d_]+)*[.,;:!?"')]*""")
_PLAIN_SHARE = 0.75


def is_prose(text: str) -> bool:
    """In code and in names, letter case and the kind of quote are part of the meaning."""
    words = text.split()
    plain = [word for word in words if _PLAIN_WORD.fullmatch(word)]
    return len(words) > 1 and len(plain) >= _PLAIN_SHARE * len(words)


def with_curly_quotes(text: str) -> str:
    text = re.sub(r'(?<![^\s(])"', "\u201c", text)
    text = re.sub(r"(?<![^\s(])'", "\u2018", text)
    return text.replace('"', "\u201d").replace("'", "\u2019")


def with_crlf(text: str) -> str:
    return re.sub(r"\r?\n", "\r\n", text)


def replaced(match: re.Match[str], new: str) -> str:
    """The text that was searched, with this in place of the match."""
    return match.string[: match.start()] + new + match.string[match.end() :]


def json_in(text: str) -> Json:
    """The object or list that the text spells, or MISSING."""
    if not text.lstrip().startswith(("{", "[")):
        return MISSING
    try:
        return parse_strict(text)
    except DocumentError:
        return MISSING
