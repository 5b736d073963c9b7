"""Users' text in a packet, where it can neither end its fence nor hide a character."""

from __future__ import annotations

import json
import re

from ..._base.text import printable
from ..._base.values import Json

_LONGEST_INDENTED = 6_000


def fenced(text: str, language: str = "") -> str:
    longest = max((len(run) for run in re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    lines = ("\t".join(map(printable, line.split("\t"))) for line in text.rstrip("\n").split("\n"))
    return "\n".join([fence + language, *lines, fence])


def one_line(value: Json) -> str:
    return _escaped(json.dumps(value, ensure_ascii=False))


def json_block(value: Json) -> str:
    """Indentation helps a reader of a short value, and would double the size of a long one."""
    text = one_line(value)
    if len(text) <= _LONGEST_INDENTED:
        text = _escaped(json.dumps(value, ensure_ascii=False, indent=1))
    return fenced(text, "json")


def _escaped(text: str) -> str:
    return re.sub(r"[^\n -~]", lambda found: found[0] if found[0].isprintable() else json.dumps(found[0])[1:-1], text)
