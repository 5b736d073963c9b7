"""Comparing recomputed figures with a suite's `expected`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from .._base.text import show
from .._base.values import Json


def differences(expected: Json, results: Mapping[str, Json], caught: Mapping[str, bool]) -> Iterator[str]:
    def compare(name: str, recorded: Json, recomputed: Json) -> Iterator[str]:
        if recorded != recomputed:
            yield f"{name}: expected {show(recorded)}, got {show(recomputed)}"

    for check, figures in expected.get("summary", {}).items():
        actual = {**results[check], "kills": len(results[check]["killed"])}
        for figure, recorded in figures.items():
            yield from compare(f"summary.{check}.{figure}", recorded, actual[figure])
    for case, recorded in expected.get("caught", {}).items():
        yield from compare(f"caught.{case}", recorded, caught[case])
    for check, recorded in expected.get("verdicts", {}).items():
        yield from compare(f"verdicts.{check}", recorded, results[check]["verdict"])
    if "targeted_missed" in expected:
        listed = set(expected["targeted_missed"])
        missed = {f"{case}:{check}" for check, result in results.items() for case in result["missed"]}
        yield from (f"targeted_missed: {pair} is listed, but not missed" for pair in sorted(listed - missed))
        yield from (f"targeted_missed: {pair} is missed, but not listed" for pair in sorted(missed - listed))
