"""Candidate strings and numbers for a list of schemas. The search keeps those that fit."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from ..._base.values import Json, is_number
from ..._patterns.samples import from_ecma, samples
from .nodes import Node

LONGEST = 100_000
_FORMATS = {
    "date": ["2024-01-31", "2024-02-01"],
    "date-time": ["2024-01-31T12:00:00Z", "2024-02-01T12:00:00.000+01:00"],
    "time": ["12:00:00Z", "13:00:00Z"],
    "duration": ["P1D", "PT1H"],
    "email": ["a@a.invalid", "b@a.invalid"],
    "hostname": ["a.invalid", "b.invalid"],
    "ipv4": ["127.0.0.1", "127.0.0.2"],
    "ipv6": ["::1", "::2"],
    "uri": ["https://a.invalid/", "http://b.invalid/", "a:b"],
    "json-pointer": ["/a", "/b"],
    "relative-json-pointer": ["0", "1/a"],
    "uuid": ["00000000-0000-4000-8000-000000000000", "00000000-0000-4000-8000-000000000001"],
}
_ODD = ["", "!", " ", "0", "X", "a b", "-", "_", ".", "/", "(", "\\", "{", "%", "é", "\n", "x\ny"]


def strings(nodes: list[Node], base: Json) -> Iterator[str]:
    least = int(max((node.get("minLength", 0) for node in nodes), default=0))
    most = int(min((node.get("maxLength", LONGEST) for node in nodes), default=LONGEST))
    if least > min(most, LONGEST):
        return
    patterns = [from_ecma(node["pattern"]) for node in nodes if "pattern" in node]
    formats = [node["format"].replace("idn-", "").replace("iri", "uri") for node in nodes if "format" in node]
    seeds = [base] if isinstance(base, str) else []
    seeds += [hint for node in nodes for hint in node.get("hints", ()) if isinstance(hint, str)][:3]
    seeds += [text for name in formats for text in _FORMATS.get(name, ())]
    matching = [samples(pattern, least) for pattern in patterns]
    seeds += [text for texts in matching for text in texts]
    seeds += [
        "".join(order) for texts in zip(*matching, strict=False) for order in (texts, texts[::-1]) if len(texts) > 1
    ]
    seeds += ["x", "y", "other"]
    for text in seeds:
        yield text[:most].ljust(least, "x")
    for odd in _ODD:
        yield odd[:most].ljust(least, odd[-1:] or "x")
        for text in seeds[:4]:
            room = text[: max(most - len(odd), 0)].ljust(least - len(odd), "x")
            yield from (room + odd, odd + room, room[:1] + odd + room[1:])
    for text in seeds[:4]:
        yield from (text.upper(), text[:-1], text[1:], text.rjust(least, "a"))
        yield from (text + tail for pattern in patterns for tail in samples(pattern)[:2])
    yield from (f"{text}{number}".ljust(least, "x") for number in range(2, _spares(nodes)) for text in (seeds[0], "x"))


def _spares(nodes: list[Node]) -> int:
    """Enough further candidates to get past the values that must be avoided."""
    avoided = (node["unlike"]["enum"].values for node in nodes if "enum" in node.get("unlike", ()))
    return 6 + 2 * sum(map(len, avoided))


def numbers(nodes: list[Node], base: Json) -> Iterator[int | float]:
    lows = [node[key] for node in nodes for key in ("minimum", "exclusiveMinimum") if key in node]
    highs = [node[key] for node in nodes for key in ("maximum", "exclusiveMaximum") if key in node]
    edges = [Fraction(str(edge)) for edge in ([max(lows)] if lows else []) + ([min(highs)] if highs else [])]
    steps = [Fraction(str(node["multipleOf"])) for node in nodes if "multipleOf" in node]
    centres = [*edges, *([Fraction(str(base))] if is_number(base) else []), Fraction(1)]
    found = [sum(edges) / Fraction(2)] if len(edges) == 2 else []
    for step in [
        *steps,
        math.prod(steps, start=Fraction(1)),
        Fraction(1),
        Fraction(1, 2),
        Fraction(1, 1000),
        Fraction(1, 10**7),
    ]:
        found[-1:-1] = [(centre // step + offset) * step for centre in centres for offset in (0, 1, -1, 2, -2)]
    found += [centres[0] // 1 + offset * (steps[0] if steps else Fraction(1)) for offset in range(3, _spares(nodes))]
    for number in found:
        if number.denominator == 1:
            yield int(number)
        elif abs(number) < 1e15:
            yield float(number)
