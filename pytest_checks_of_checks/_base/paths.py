"""Places in a document: parsing them, writing them, reading and changing what is there."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .values import MISSING, Json, Steps, equal

_INDEX = re.compile(r"0|[1-9][0-9]{0,17}")
_SEGMENT = re.compile(r"([^.\[\]]*)((?:\[[0-9]{1,18}\])*)")
_PLAIN_KEY = re.compile(r"[^.\[\]]+")
_WILDCARD = 'a path names one place and has no wildcards. To check every item of a list, use the rule "each"'


class PathError(ValueError):
    """A path that is malformed, or that leads nowhere in a document."""


def parse_path(text: str) -> Steps:
    if text.startswith("/"):
        if re.search("~(?![01])", text):
            raise PathError('in a JSON Pointer, write "~" as "~0" and "/" as "~1"')
        steps = parse_pointer(text)
    else:
        steps = _parse_dotted(text)
    if "*" in steps or "**" in steps:
        raise PathError(_WILDCARD)
    return steps


def parse_pointer(text: str) -> Steps:
    return tuple(_step(part.replace("~1", "/").replace("~0", "~")) for part in text.split("/")[1:])


def _parse_dotted(text: str) -> Steps:
    if not text:
        raise PathError('the path is empty. Write "$" for the whole document')
    if re.search(r"\[\s*(\*|\?.*|-?\d*:-?\d*)?\s*\]|\.\.", text[:10_000]):
        raise PathError(_WILDCARD)
    steps: list[str | int] = []
    for position, segment in enumerate(text.split(".")):
        match = _SEGMENT.fullmatch(segment)
        is_first = position == 0
        # Only the first segment may be indexes without a key, as in "[0].a".
        if not segment or not match or not (match[1] or is_first):
            raise PathError(
                'write a path as "a.b" or "a[0].b", or as a JSON Pointer ("/a/b.c") when a key holds dots or brackets'
            )
        names_the_root = is_first and match[1] == "$"
        if match[1] and not names_the_root:
            steps.append(_step(match[1]))
        steps.extend(int(index) for index in re.findall("[0-9]+", match[2]))
    return tuple(steps)


def _step(text: str) -> str | int:
    return int(text) if _INDEX.fullmatch(text) else text


def format_path(steps: Steps) -> str:
    if not steps:
        return "$"
    keys = [step for step in steps if isinstance(step, str)]
    if steps[0] == "$" or str(steps[0]).startswith("/") or not all(map(_PLAIN_KEY.fullmatch, keys)):
        return format_pointer(steps)
    text = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return text[1:] if text.startswith(".") else "$" + text


def format_pointer(steps: Steps) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def last_step(steps: Sequence[str | int]) -> str | int | None:
    return steps[-1] if steps else None


def is_under(steps: Steps, ancestor: Steps) -> bool:
    return list(map(str, steps[: len(ancestor)])) == list(map(str, ancestor))


def read(document: Json, steps: Steps) -> Json:
    """The value at a place, or MISSING. A number is an index in a list and a key in an object."""
    for step in steps:
        if isinstance(document, dict):
            document = document.get(step if isinstance(step, str) else str(step), MISSING)
        elif isinstance(document, list) and isinstance(step, int) and step < len(document):
            document = document[step]
        else:
            return MISSING
    return document


def write(document: Json, steps: Steps, value: Json, *, make_parents: bool = False) -> Json:
    """A copy with the value at that place, or without it for MISSING. Untouched parts are shared."""
    parents = []
    for position, step in enumerate(steps):
        if make_parents and not isinstance(document, (dict, list)):
            document = [] if step == 0 else {}
        if isinstance(document, list):
            if not isinstance(step, int) or step > len(document):
                where = format_path(steps[:position])
                raise PathError(f"{where} is a list of {len(document)}, so it has no item {step}")
        elif not isinstance(document, dict):
            trouble = "doesn't exist" if document is MISSING else "is neither an object nor a list"
            raise PathError(f"{format_path(steps[:position])} {trouble}")
        parents.append((document, step))
        document = read(document, (step,))
    for parent, step in reversed(parents):
        changed = parent.copy()
        if isinstance(step, int) and isinstance(parent, list):
            _set_item(changed, step, value)
        elif value is MISSING:
            changed.pop(str(step), None)
        else:
            changed[str(step)] = value
        value = changed
    return value


def _set_item(items: list[Json], index: int, value: Json) -> None:
    is_new = index == len(items)
    if value is MISSING:
        if not is_new:
            del items[index]
    elif is_new:
        items.append(value)
    else:
        items[index] = value


def difference(before: Json, after: Json) -> tuple[Steps, Json, Json]:
    """The deepest one place that holds every change, with its old and its new value."""
    steps: list[str | int] = []
    while True:
        keys: list[str | int]
        if isinstance(before, dict) and isinstance(after, dict):
            keys = list({**before, **after})
        elif isinstance(before, list) and isinstance(after, list):
            keys = list(range(max(len(before), len(after))))
        else:
            break
        if isinstance(before, dict):  # most members are the very same object, and a wide one has many
            keys = [key for key in keys if before.get(key, MISSING) is not after.get(key, MISSING)]
        changed = [key for key in keys if not equal(read(before, (key,)), read(after, (key,)))]
        if changed and isinstance(before, list) and len(after) == len(before) - 1:
            gone = int(changed[0])
            if equal(before[gone + 1 :], after[gone:]):
                return (*steps, gone), before[gone], MISSING
        if len(changed) != 1:
            break
        steps.append(changed[0])
        before, after = read(before, (changed[0],)), read(after, (changed[0],))
    return tuple(steps), before, after
