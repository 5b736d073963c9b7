"""Writing files so that a reader sees the old content or the new, and never a part."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
from pathlib import Path

from .._values import Json

_SURROGATE = re.compile("[\ud800-\udfff]")


def json_text(value: Json, indent: int | None = 2) -> str:
    text = json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False)
    return _SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def write_atomically(path: Path, data: bytes, *, durable: bool = False) -> None:
    path = path.resolve()  # write through a link, not over it
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name[:200]}.{os.getpid()}.tmp")
    try:
        with scratch.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, scratch)
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def write_document(path: Path, value: Json) -> None:
    """As YAML or JSON, by the file's extension."""
    if path.suffix.lower() in (".yaml", ".yml"):
        from .yaml_format import dump

        write_atomically(path, dump(value).encode())
    else:
        write_atomically(path, json_text(value).encode())
