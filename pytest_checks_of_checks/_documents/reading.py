"""Reading a file as the JSON value that it holds."""

from __future__ import annotations

import contextlib
import importlib
from pathlib import Path

from .encoding import decode, read_bytes, unix_lines
from .pasting import paste_damage
from .source import DocumentError, Source

FORMATS = {".json": "json", ".jsonc": "json", ".yaml": "yaml", ".yml": "yaml", ".toml": "toml"}


def read_source(path: Path) -> Source:
    return parse_source(path, read_bytes(path))


def parse_source(path: Path, data: bytes) -> Source:
    return parse_text(path, decode(data))


def parse_text(path: Path, text: str) -> Source:
    """By the file's extension; without a known one, by the first format that gives an object."""
    text = unix_lines(text)
    if not text.strip():
        raise DocumentError("the file is empty.", 1)
    name = FORMATS.get(path.suffix.lower())
    try:
        return _parse(path, text, name) if name else _parse_any(path, text)
    except DocumentError as error:
        damage = paste_damage(text, tabs_matter=name == "yaml")
        if damage is None or error.recovered:
            raise
        raise DocumentError(f"{error} Line {damage.line} may be the cause: {damage}", error.line) from None


def damage_in(path: Path) -> DocumentError | None:
    """For a file that parses, but not to what was meant: YAML takes a no-break space for a letter."""
    with contextlib.suppress(DocumentError):
        if FORMATS.get(path.suffix.lower()) == "yaml":
            damage = paste_damage(unix_lines(decode(read_bytes(path))))
            return damage and DocumentError(f"this line may be the cause: {damage}", damage.line)
    return None


def _parse_any(path: Path, text: str) -> Source:
    for name in ("json", "toml", "yaml"):
        with contextlib.suppress(DocumentError):
            source = _parse(path, text, name)
            if isinstance(source.value, dict):
                return source
    raise DocumentError("the file is not a JSON, YAML or TOML object.")


def _parse(path: Path, text: str, name: str) -> Source:
    # A project that has only JSON never pays for importing the other parsers.
    return Source(path, *importlib.import_module(f"{__package__}.{name}_format").parse(text))
