"""Signing and verifying records with `ssh-keygen -Y`."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..._model.suite import LoadedSuite

_NAMESPACE = "checks-of-checks-review"


class SignatureError(Exception):
    pass


def _keygen(*arguments: str, message: bytes) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["ssh-keygen", "-Y", *arguments, "-n", _NAMESPACE], input=message, capture_output=True, check=False
        )
    except (OSError, ValueError) as error:
        raise SignatureError(f"ssh-keygen could not be run ({error}). Install OpenSSH 8.1 or later") from None


def sign(message: bytes, key: Path) -> str:
    done = _keygen("sign", "-f", str(key), message=message)
    if done.returncode:
        raise SignatureError(f"ssh-keygen could not sign with {key}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode()


def check_signature(message: bytes, signature: str | None, reviewer: str, signers: Path, suite: LoadedSuite) -> None:
    """SignatureError says why the signature doesn't show that this reviewer, and no author, made it."""
    if not signature:
        raise SignatureError("it is not signed, and checks_allowed_signers is set. Record it with --sign-key")
    if not signers.is_file():
        raise SignatureError(f"the allowed signers file {signers.name} doesn't exist")
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "signature")
        file.write_bytes(signature.encode("utf-8", "replace"))

        def verifies_for(name: str) -> bool:
            return _keygen("verify", "-f", str(signers), "-I", name, "-s", str(file), message=message).returncode == 0

        if not verifies_for(reviewer):
            raise SignatureError(f"its signature doesn't verify for {reviewer} in {signers.name}")
        for author in sorted({*suite.authors, *filter(suite.is_author, _principals(signers))}):
            if verifies_for(author):
                raise SignatureError(f"its signature's key is also that of the author {author}")


def _principals(signers: Path) -> Iterator[str]:
    """The file's own spellings, since ssh-keygen minds letter case and we don't."""
    for quoted, bare in re.findall(r'(?m)^\s*(?:"([^"]*)"|([^\s#]\S*))', signers.read_text("utf-8", "replace")):
        yield from (quoted or bare).split(",")
