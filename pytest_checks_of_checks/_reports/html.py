"""The report as one HTML file that needs no network."""

from __future__ import annotations

import base64
import hashlib
import json
from pathlib import Path

import jinja2

from .._base.text import printable
from .._base.values import Json
from .._documents.source import with_line
from . import phrases

_ASSETS = Path(__file__).parent / "assets"


def _inert(value: object) -> object:
    return printable(value) if type(value) is str else value


def _script_data(value: Json) -> str:
    """JSON that can't end its script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def render_html(report: Json) -> str:
    style, script, template = (
        (_ASSETS / name).read_text("utf-8") for name in ("report.css", "report.js", "report.html")
    )
    environment = jinja2.Environment(
        autoescape=True, finalize=_inert, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.from_string(template).render(
        report=report,
        phrases=phrases,
        with_line=with_line,
        matrix=lambda suite: _script_data(_matrix(suite)),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _matrix(suite: Json) -> Json:
    evidence = suite["evidence"]
    checks = [
        {"id": name, "why": printable(check["why"]), "verdict": check["verdict"], **evidence["rows"][name]}
        for name, check in suite["checks"].items()
    ]
    uncaught = [index for index, caught in enumerate(suite["caught"].values()) if not caught]
    first_bad = len(evidence["cases"]) - len(suite["caught"])
    return {"checks": checks, "cases": evidence["cases"], "uncaught": [first_bad + index for index in uncaught]}
