"""Reading a suite's checks."""

from __future__ import annotations

import re

from .._base.text import show, slug
from .._base.values import Json
from .._documents.source import Place
from .._findings.problems import Keys, Problems
from .._model.suite import Check
from .._rules.context import Context
from .annotations import check_xfail

_ID = re.compile(r"[A-Za-z0-9_.-]+")
_OPTIONAL: Keys = {
    "why": str,
    "method": str,
    "rule": dict,
    "rubric_item": str,
    "stage": str,
    "xfail": str,
    "judge": str,
    "repeat": str,
    "repeat_timeout": float,
}


def read_checks(values: list[Json], place: Place, context: Context) -> list[Check]:
    context.problems.filled(values, place)
    checks: dict[str, Check] = {}
    for index, value in enumerate(values):
        check = _read_check(value, place / index, context)
        if check is not None and checks.setdefault(check.id, check) is not check:
            context.problems.add(check.place / "id", f"duplicate check id {show(check.id)}. Rename one of them.")
    return list(checks.values())


def _read_check(value: Json, place: Place, context: Context) -> Check | None:
    problems = context.problems
    errors_before = len(problems.errors)
    fields = problems.fields(value, place, {"id": str}, _OPTIONAL)
    keys_are_fine = len(problems.errors) == errors_before
    if "id" in fields and not _ID.fullmatch(fields["id"]):
        example = show(slug(fields["id"]) or "has-title")
        problems.add(place / "id", f'a check\'s id may hold only letters, digits, "-", "_" and ".", as {example} does.')
    method = _method(fields, place, problems) if keys_are_fine else None
    rule = None
    if "rule" in fields and method != "judgment":
        rule = context.compile(fields["rule"], place / "rule")
    why = fields.get("why", "").strip()
    if rule and not why:
        why = rule.default_why
    docstring_is_unread = rule and rule.runs_python and len(problems.errors) > errors_before
    if not why and keys_are_fine and not docstring_is_unread:
        problems.add(place, 'the key "why" is missing or empty. Say in a sentence what the check protects.')
    check_xfail(fields, place, problems)
    if "judge" in fields:
        problems.filled(fields["judge"], place / "judge")
    if "judge" in fields and method == "deterministic":
        problems.add(place / "judge", "only a check with a rubric_item has a judge. Remove it.")
    problems.at_least(fields.get("repeat_timeout", 1), place / "repeat_timeout", 0.001)
    stage = problems.choice(fields.get("stage", "gating"), place / "stage", ("gating", "advisory"))
    repeat = fields.get("repeat", "fresh-interpreter")
    problems.choice(repeat, place / "repeat", ("fresh-interpreter", "same-process"))
    if "id" not in fields:
        return None
    return Check(
        id=fields["id"],
        place=place,
        why=why,
        rule=rule,
        rubric_item=fields.get("rubric_item", ""),
        gating=stage == "gating",
        xfail=fields.get("xfail"),
        judge=fields.get("judge"),
        same_process=repeat == "same-process",
        repeat_timeout=fields.get("repeat_timeout"),
    )


def _method(fields: dict[str, Json], place: Place, problems: Problems) -> str | None:
    has = {"deterministic": "rule" in fields, "judgment": bool(fields.get("rubric_item", "").strip())}
    if "method" in fields:
        method = problems.choice(fields["method"], place / "method", has)
        if not has.get(method, True):
            key = "rule" if method == "deterministic" else "rubric_item"
            problems.add(place, f'a {method} check needs a "{key}". Add it.')
        return method
    if has["deterministic"] == has["judgment"]:
        problems.add(place, 'a check takes exactly one of "rule" and "rubric_item".')
        return None
    return "deterministic" if has["deterministic"] else "judgment"
