"""The suite for a module's models and validators."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from .._base.text import slug, unused_name
from .._base.values import Json, ValueSet
from .._documents.source import relative
from .._rules.context import Files
from .drafts import HEADING, Draft
from .pairing import Example
from .validators import Validator

PLACEHOLDER = "replace-me"


def module_suite(
    path: Path, module: Path, examples: Sequence[tuple[Validator, Sequence[Example]]], files: Files
) -> Draft:
    """A check needs a good example to load, so one that has none gets an outline to fill in."""
    ids: set[str] = set()
    lists: dict[str, list[Json]] = {"checks": [], "known_good": [], "known_bad": []}
    for validator, own in examples:
        name = unused_name(slug(validator.name) or "check", ids)
        reference = f"{relative(module, path.parent)}:{validator.attribute}"
        rule = {"rule": "python", "callable": reference, **validator.options}
        lists["checks"].append({"id": name, "why": validator.why, "rule": rule})
        for example in own:
            # Another check would fail a bad file merely for its shape, and be trusted for that.
            entry = {"file": relative(example.path, path.parent), "provenance": "authored", "only_for": [name]}
            if example.is_good:
                lists["known_good"].append(entry)
            else:
                lists["known_bad"].append({**entry, "targets": [name]})
        if not any(example.is_good for example in own):
            bad = ValueSet([files.read_example(example.path)[0].value for example in own])
            lists["known_good"].append(_placeholder(name, validator.outline, bad))
    heading = f"{HEADING}\nEach `style` is a guess from the function's name and code: see that it is right."
    return Draft(path, heading, {"pressure": "deep", **{key: own for key, own in lists.items() if own}})


def _placeholder(check: str, outline: Json, bad: ValueSet) -> Mapping[str, Json]:
    """A suite doesn't load with one document as both good and bad, and `{}` is a common bad file."""
    name = f"{PLACEHOLDER}-{check}"
    return {
        "id": name,
        "provenance": "synthetic",
        "only_for": [check],
        "example": name if outline in bad else outline,
    }
