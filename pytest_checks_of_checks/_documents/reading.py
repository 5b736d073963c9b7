"""Reading a file as the JSON value that it holds."""

from __future__ import annotations

import contextlib
import importlib
from pathlib import Path

from .encoding import decode, read_bytes, unix_lines
from .source import DocumentError, Source

FORMATS = {".json": "json", ".jsonc": "json", ".yaml": "yaml", ".yml": "yaml", ".toml": "toml"}


def read_source(path: Path) -> Source:
    return parse_source(path, read_bytes(path))


def parse_source(path: Path, data: bytes) -> Source:
    """By the file's extension; without a known one, by the first format that gives an object."""
    text = unix_lines(decode(data))
    if not text.strip():
        raise DocumentError("the file is empty.", 1)
    if path.suffix.lower() in FORMATS:
        return _parse(path, text, FORMATS[path.suffix.lower()])
    for name in ("json", "toml", "yaml"):
        with contextlib.suppress(DocumentError):
            source = _parse(path, text, name)
            if isinstance(source.value, dict):
                return source
    raise DocumentError("the file is not a JSON, YAML or TOML object.")


def _parse(path: Path, text: str, name: str) -> Source:
    # A project that has only JSON never pays for importing the other parsers.
    return Source(path, *importlib.import_module(f"{__package__}.{name}_format").parse(text))
