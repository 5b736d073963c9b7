"""Writing files so that a reader sees the old content or the new, and never a part."""

from __future__ import annotations

import contextlib
import errno
import json
import os
import re
import shutil
from pathlib import Path

from .._base.values import Json

_SURROGATE = re.compile("[\ud800-\udfff]")


def json_text(value: Json, indent: int | None = 2) -> str:
    text = json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False)
    return _SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def write_atomically(path: Path, data: bytes, *, locked: bool = False) -> None:
    """`locked` is for records: they are synced to disk, and the next writer reuses a killed one's scratch file."""
    target = path.resolve()  # write through a link, not over it
    scratch = target.with_name(f".{target.name[:200]}.{'new' if locked else os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("wb") as file:
            file.write(data)
            if locked:
                file.flush()
                os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, scratch)
        os.replace(scratch, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()


def write_document(path: Path, value: Json) -> None:
    """As YAML or JSON, by the file's extension."""
    if path.suffix.lower() in (".yaml", ".yml"):
        from .yaml_format import dump

        if _SURROGATE.search(json.dumps(value, ensure_ascii=False)):
            raise OSError(errno.EILSEQ, "YAML can't hold a lone surrogate. Write a .json file instead", str(path))
        write_atomically(path, dump(value).encode())
    else:
        write_atomically(path, json_text(value).encode())
