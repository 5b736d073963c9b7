"""Files of reviews, judgments and proposals, which count only beside a suite with their stem."""

from __future__ import annotations

import os
import re
from itertools import islice
from pathlib import Path

from .._base.values import Json
from .._documents.json_lines import json_lines

RECORD_KINDS = ("reviews", "judgments", "proposals")
RECORDS_NAME = re.compile(rf"(?P<stem>.*)\.(?P<kind>{'|'.join(RECORD_KINDS)})\.jsonl", re.IGNORECASE | re.DOTALL)
_KEYS = (
    {"reviewer", "verdict", "reviewed/patches"},
    {"check", "case", "judge", "answer", "digest"},
    {"check", "document", "expect", "by"},
)
_LINES_TRIED = 100


def holds_our_records(path: Path) -> bool:
    """The name alone says little: a shop's product reviews may have it too. OSError if it can't be read."""
    if not os.path.isfile(path):
        return False
    with path.open("rb") as stream:
        return any(_is_our_record(value) for _, value in islice(json_lines(stream), _LINES_TRIED))


def _is_our_record(value: Json) -> bool:
    return isinstance(value, dict) and any(keys <= value.keys() for keys in _KEYS)
