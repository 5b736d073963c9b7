"""The report as Markdown, sized for a pull-request comment."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._base.text import count, printable, shorten
from .._base.values import Json
from .._documents.source import with_line
from . import phrases

_LIMIT = 60_000  # GitHub refuses a comment of more than 65,536 characters
_ROWS = 60
_LISTED = 8


def _text(text: str) -> str:
    """Inert in prose and in a table's cell: no markup, link, mention or emoji."""
    text = printable(shorten(text, 400)).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)]", lambda match: "\\" + match[0], text)
    # A site links these even when they are escaped, but not across an element.
    return re.sub(
        r"(?<![\w])@(?=\w)|#(?=\w| )|:(?=//|\w+:(?! ))|(?<=www)\.|@(?=[\w-]+\.\w)", r"<span>\g<0></span>", text
    )


def _bullets(lines: list[str], indent: str = "") -> Iterator[str]:
    yield from (f"{indent}- {_text(line)}" for line in lines[:_LISTED])
    if len(lines) > _LISTED:
        yield f"{indent}- and {len(lines) - _LISTED:,} more"


def render_markdown(report: Json) -> str:
    suites = sorted(report["suites"], key=lambda suite: suite["passed"])
    failed = sum(not suite["passed"] for suite in suites)
    text = f"## Checks of checks: {phrases.outcome(report)}\n\n{count(len(suites), 'suite')}" + (
        f", {failed} not passed.\n" if failed else ".\n"
    )
    blocks = [
        [f"### {_text(stray['path'])}: not used by any suite", "", *_findings(stray["findings"])]
        for stray in report["stray_sets"]
    ]
    blocks += [list(_suite(suite, fold=len(suites) > 1 and suite["passed"])) for suite in suites]
    for position, lines in enumerate(blocks):
        block = "\n" + "\n".join(lines).rstrip() + "\n"
        if len((text + block).encode()) > _LIMIT:
            block = f"\n{lines[0]}\n\nToo long to show here.\n"
        if len((text + block).encode()) > _LIMIT:
            return f"{text}\nAnd {len(blocks) - position:,} more. The JSON and HTML reports have them all.\n"
        text += block
    return text


def _suite(suite: Json, *, fold: bool) -> Iterator[str]:
    yield f"### {_text(suite['path'])}: {phrases.tally(suite)}"
    yield "\n<details><summary>Details</summary>\n" if fold else ""
    checks = sorted(suite["checks"].items(), key=lambda item: -list(phrases.VERDICT_MARKS).index(item[1]["verdict"]))
    if checks:
        yield "| Check | Good passed | Kills | Verdict | Reason |\n|---|--:|--:|---|---|"
    for name, check in checks[:_ROWS]:
        verdict = f"{phrases.VERDICT_MARKS[check['verdict']]} {check['verdict']}"
        figures = f"{check['passes_good']}/{check['good_total']} | {len(check['killed'])}"
        yield f"| {_text(name)} | {figures} | {verdict} | {_text(phrases.reason(check))} |"
    yield f"\nAnd {count(len(checks) - _ROWS, 'more check')}.\n" if len(checks) > _ROWS else ""
    judged = [
        f"{name}: {phrases.agreement(check['agreement'])}; "
        + ", ".join(f"{each['name']} ({phrases.judge_role(each)})" for each in check["judges"])
        for name, check in checks
        if check.get("judges")
    ]
    lists = {
        "Failed items": suite.get("failed", []),
        "Uncaught": phrases.uncaught(suite),
        "Differences from `expected`": suite.get("expected", {}).get("differences", []),
        "Judges": judged,
        "Pressure": [phrases.share(suite["pressure"])] if "pressure" in suite else [],
        "Review": [phrases.review_status(suite["review"]), *suite["review"]["notes"]] if "review" in suite else [],
    }
    for title, lines in lists.items():
        if lines:
            yield from (f"**{title}**", "", *_bullets(lines), "")
    yield from _findings(suite["findings"])
    if fold:
        yield "</details>"


def _findings(findings: list[Json]) -> Iterator[str]:
    for kind, group in phrases.by_kind(findings).items():
        lines = [f"{with_line(each['file'], each['line'])}: {phrases.finding_text(each)}" for each in group]
        yield from (f"**{group[0]['severity']} {kind}** ({len(group):,})", "", *_bullets(lines), "")
