"""The summary for a terminal, as lines of coloured pieces. pytest and the commands each write them out."""

from __future__ import annotations

import shlex
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .._base.text import printable, some
from .._base.values import Json
from .._documents.source import relative, with_line
from .._loading.discovery import stem_of
from . import phrases

#: Text with its style: "bold", "green", "yellow", "red" or "".
Line = list[tuple[str, str]]
_COLOURS = {"trusted": "green", "revise": "yellow", "reject": "red", "error": "red", "warning": "yellow", "note": ""}
_MANY_SUITES = 4
_SHOWN_PER_KIND = 5


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


@dataclass(frozen=True)
class Terminal:
    width: int
    verbose: bool
    #: The report's paths are relative to `base`; a terminal's links are relative to `cwd`.
    base: Path
    cwd: Path

    def lines(self, report: Json) -> Iterator[Line]:
        is_brief = len(report["suites"]) >= _MANY_SUITES and not self.verbose
        for suite in report["suites"]:
            all_trusted = all(check["verdict"] == "trusted" for check in suite["checks"].values())
            colour = (
                "green"
                if suite["passed"] and all_trusted
                else "red"
                if suite.get("failed") or suite["status"] == "invalid"
                else "yellow"
            )
            title = f"{self.path(suite['path'])}: {phrases.tally(suite)}"
            if is_brief and colour == "green" and "pressure" not in suite:
                kinds = phrases.by_kind(suite["findings"])
                yield from self.wrapped(title + (f" ({', '.join(kinds)}; -v shows them)" if kinds else ""), 0, colour)
                continue
            yield from self.wrapped(title, 0, colour)
            yield from self._suite(suite)
            yield []
        for stray in report["stray_sets"]:
            yield from self.wrapped(f"{self.path(stray['path'])}: not used by any suite", 0, "red")
            yield from self._findings(stray["findings"])

    def path(self, file: str) -> str:
        return relative(self.base / file, self.cwd)

    def wrapped(self, text: str, indent: int, style: str = "") -> Iterator[Line]:
        for line in self._wrap(text, self.width, " " * indent, " " * (indent + 2)):
            yield [(line, style)]

    @staticmethod
    def _wrap(text: str, width: int, first: str = "", rest: str = "") -> list[str]:
        text = printable(text)
        for narrower in (width, width * 3 // 4, width // 2):  # textwrap counts a wide character as one
            lines = textwrap.wrap(
                text, max(narrower, 12), initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
            )
            if text.isascii() or all(_columns(line) <= width for line in lines):
                break
        return lines or [""]

    def _suite(self, suite: Json) -> Iterator[Line]:
        if suite["checks"]:
            yield from self._table(suite["checks"])
        if uncaught := phrases.uncaught(suite):
            yield from self.wrapped(f"uncaught: {some(uncaught, len(uncaught) if self.verbose else 10)}", 2, "yellow")
        for difference in suite.get("expected", {}).get("differences", [])[:_SHOWN_PER_KIND]:
            yield from self.wrapped(f"differs from `expected`: {difference}", 2, "red")
        for name, check in suite["checks"].items():
            if check.get("judges"):
                yield from self._judges(name, check)
        if "pressure" in suite:
            yield from self._pressure(suite)
        yield from self._findings(suite["findings"])
        if "review" in suite:
            yield from self.wrapped(
                f"review: {phrases.review_status(suite['review'])}",
                2,
                "green" if suite["review"]["accepted"] else "red",
            )
            for note in suite["review"]["notes"][:_SHOWN_PER_KIND]:
                yield from self.wrapped(note, 4)
        if any(each["kind"] == "unpinned-clause" and each["witness"] for each in suite["findings"]):
            yield from self._suggest_command(suite)

    def _table(self, checks: Json) -> Iterator[Line]:
        rows = [("check", "good passed", "kills", "verdict", "reason")] + [
            (
                name,
                f"{check['passes_good']}/{check['good_total']}",
                str(len(check["killed"])),
                check["verdict"],
                phrases.reason(check),
            )
            for name, check in checks.items()
        ]
        good, kills = (max(len(row[column]) for row in rows) for column in (1, 2))
        names = min(max(len(row[0]) for row in rows), max(self.width - good - kills - 15, 8))
        indent = names + good + kills + 17
        for position, (name, passed, killed, verdict, reason) in enumerate(rows):
            style = "" if position else "bold"
            if len(name) > names:
                yield from self.wrapped(name, 2)
            start = f"  {name if len(name) <= names else '':<{names}}  {passed:>{good}}  {killed:>{kills}}  "
            line = [(start, style), (verdict, _COLOURS.get(verdict, style))]
            if self.width - indent >= 20:
                first, *rest = self._wrap(reason, self.width - indent)
                yield [*line, (" " * (9 - len(verdict)) + first, style)]
                yield from ([(" " * indent + each, "")] for each in rest)
            else:
                yield line
                yield from self.wrapped(reason, 4) if position else ()

    def _findings(self, findings: list[Json]) -> Iterator[Line]:
        for kind, group in phrases.by_kind(findings).items():
            severity = group[0]["severity"]
            yield from self.wrapped(
                f"{severity} {kind}" + (f" ({len(group):,})" if len(group) > 1 else ""), 2, _COLOURS[severity]
            )
            if kind == "uncovered-field":
                yield from self.wrapped(some([each["path"] for each in group], len(group) if self.verbose else 12), 4)
                continue
            shown = sorted(group, key=lambda each: each.get("witness", True) is None)
            shown = shown if self.verbose else shown[: 50 if severity == "error" else _SHOWN_PER_KIND]
            for each in shown:
                yield from self.wrapped(
                    f"{with_line(self.path(each['file']), each['line'])}: {phrases.finding_text(each)}", 4
                )
            if len(shown) < len(group):
                yield from self.wrapped(f"... and {len(group) - len(shown):,} more (-v shows all)", 4)

    def _judges(self, name: str, check: Json) -> Iterator[Line]:
        yield from self.wrapped(f"judges of {name}: {phrases.agreement(check['agreement'])}", 2, "bold")
        for judge in check["judges"]:
            rates = f"caught {phrases.rate(judge['bad_caught'])} bad, failed {phrases.rate(judge['good_failed'])} good"
            yield from self.wrapped(f"{judge['name']} ({phrases.judge_role(judge)}): {rates}", 4)

    def _pressure(self, suite: Json) -> Iterator[Line]:
        yield from self.wrapped(f"pressure: {phrases.share(suite['pressure'])}", 2, "bold")
        for name, check in suite["checks"].items():
            if figures := suite["pressure_by_check"].get(name):
                yield from self.wrapped(f"{name}: {phrases.share(figures)}", 4)
            elif check["method"] == "deterministic":
                yield from self.wrapped(f"{name}: left out, since it is rejected", 4)
        if suite["crash_search"] == "needs-hypothesis":
            yield from self.wrapped(phrases.NO_HYPOTHESIS, 4, "yellow")

    def _suggest_command(self, suite: Json) -> Iterator[Line]:
        path = Path(self.path(suite["path"]))
        output = path.with_name(f"{stem_of(self.base / suite['path'])}.suggested.examples.json")
        again = " --force" if (self.cwd / output).exists() else ""
        words = [shlex.quote(f"./{each}" if str(each).startswith("-") else each.as_posix()) for each in (path, output)]
        yield from self.wrapped("To write the witnesses as an example set:", 2, "bold")
        yield [(printable(f"    checks-of-checks suggest {words[0]} -o {words[1]}{again}"), "")]  # whole, to be copied
