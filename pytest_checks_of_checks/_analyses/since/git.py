"""What git knows of the earlier version. Nothing here writes to the work tree, the index or the objects."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from ..._base.text import printable, shorten
from ..._documents.source import absolute
from ..._loading.settings import SETTINGS_NAMES
from ..._usercode.folders import INSTALL_FOLDERS
from ..interface import CannotStartError

_SETTINGS = ("core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=false", "protocol.allow=never")
#: A partial clone and Git LFS would fetch what they lack.
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_LFS_SKIP_SMUDGE": "1"}
_DEEPEN = "Run `git fetch --unshallow`; in GitHub Actions, give actions/checkout `fetch-depth: 0`."


class GitError(CannotStartError):
    pass


def _git(folder: Path, *arguments: str, index: Path | None = None, given: bytes = b"") -> str:
    environment = {**os.environ, **_ENVIRONMENT, **({"GIT_INDEX_FILE": str(index)} if index else {})}
    command = ["git", *(word for each in (*_SETTINGS, f"core.hooksPath={os.devnull}") for word in ("-c", each))]
    try:
        done = subprocess.run([*command, *arguments], cwd=folder, env=environment, input=given, capture_output=True)
    except OSError as error:
        raise GitError(f"git can't be run: {error.strerror}. Install it, or put it on the PATH.") from None
    if done.returncode:
        raise GitError(printable(shorten(os.fsdecode(done.stderr).strip().partition("\n")[0], 300)))
    return os.fsdecode(done.stdout)


def _fields(output: str) -> list[str]:
    return output.split("\0")[:-1]


def is_shared(path: Path, root: Path) -> bool:
    """Whether it belongs to an environment, which git doesn't track and both versions use."""
    folders = [each for each in (path, *path.parents) if each != root and each.is_relative_to(root)]
    marks = (each / name for each in folders for name in ("pyvenv.cfg", "conda-meta"))
    return any(each.name in (*INSTALL_FOLDERS, "node_modules") for each in folders) or any(map(os.path.exists, marks))


class History:
    """A work tree, and the merge base of a revision and its HEAD. Files are named as git names them."""

    def __init__(self, folder: Path, ref: str, scratch: Path) -> None:
        try:
            facts = _git(folder, "rev-parse", "--is-shallow-repository", "--git-path", "index", "--show-cdup")
        except GitError as error:
            if shutil.which("git") is None:
                raise
            cure = "Run it in a clone, or compare two schema files with `checks-of-checks diff OLD NEW`."
            raise GitError(f"comparing with {ref} needs a git repository, and git says: {error}. {cure}") from None
        shallow, index, up = facts.split("\n")[:3]
        self.root = absolute(folder / up)
        self._real_root = self.root.resolve()
        self.base = self._merge_base(ref, is_shallow=shallow == "true")
        self._index = scratch / "index"
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(folder / index, self._index)  # `git diff` refreshes the index that it is given
        listing = [line.split("\t", 1) for line in _fields(self._run("ls-tree", "-r", "-z", self.base))]
        #: The files of the base.
        self.files = {name for _, name in listing}
        self._has_links = any(details.startswith("120000") for details, _ in listing)
        self._submodules = tuple(f"{name}/" for details, name in listing if details.startswith("160000"))
        edited = self._edited()
        #: Those of them that are edited or gone, and the files that git has been told of since.
        self.changed, self.added = edited & self.files, edited - self.files
        self.deleted = {name for name in self.changed if not os.path.lexists(self.root / name)}

    def _run(self, *arguments: str, given: bytes = b"") -> str:
        return _git(self.root, *arguments, index=self._index, given=given)

    def _merge_base(self, ref: str, *, is_shallow: bool) -> str:
        with contextlib.suppress(GitError):
            return _git(self.root, "merge-base", "--end-of-options", ref, "HEAD").strip()
        if not self._knows("HEAD"):
            raise GitError(f"there is no commit yet, so nothing to compare with {ref}. Commit first.")
        if not self._knows(ref):
            cure = f"This clone is shallow. {_DEEPEN}" if is_shallow else "Check its spelling, or `git fetch` it."
            other = f" Did you mean origin/{ref}?" if self._knows(f"origin/{ref}") else ""
            raise GitError(f"git knows no revision {ref}.{other} {cure}")
        if is_shallow:
            raise GitError(f"this shallow clone lacks the merge base of {ref} and HEAD. {_DEEPEN}")
        raise GitError(f"{ref} and HEAD have no commit in common. Name the branch that this one was started from.")

    def _knows(self, ref: str) -> bool:
        with contextlib.suppress(GitError):
            return bool(_git(self.root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"))
        return False

    def _edited(self) -> set[str]:
        edited = _fields(self._run("diff", "--name-only", "-z", "--no-renames", self.base, "--"))
        # git doesn't look at a file that is marked `assume-unchanged` or `skip-worktree`.
        marked = [line[2:] for line in _fields(self._run("ls-files", "-v", "-z")) if not line.startswith("H")]
        return {*edited, *(name for name in marked if os.path.lexists(self.root / name))}

    def name_of(self, path: Path) -> str | None:
        """None for a file outside the work tree."""
        for root in (self.root, self._real_root):
            if (text := str(path)).startswith(start := os.path.join(root, "")):
                return text.removeprefix(start).replace(os.sep, "/")
        return None

    def differs(self, path: Path) -> bool:
        """Whether a file of the work tree is edited or new. A link counts with the file that it leads to."""
        name = self.name_of(path)
        if name in self.changed:
            return True
        if self._has_links or name not in self.files:
            name = self.name_of(path.resolve())
        if name is None or name in self.files:
            return name in self.changed
        submodule = next((each for each in self._submodules if name.startswith(each)), None)
        return submodule is None or submodule.removesuffix("/") in self.changed

    def differs_in_settings(self, project: Path) -> bool:
        """Whether pytest's configuration is edited or new. It decides which suites a run comes to."""
        return any(os.path.exists(project / name) and self.differs(project / name) for name in SETTINGS_NAMES)

    def renames(self, is_of_interest: Callable[[str], bool]) -> dict[str, str]:
        """The old name by the new one, also where the new file has not been added yet."""
        if not self.deleted:
            return {}
        untracked = _fields(self._run("ls-files", "--others", "--exclude-standard", "-z"))
        self._pretend_to_track(list(filter(is_of_interest, untracked)))
        fields = _fields(self._run("diff", "--name-status", "-z", "-M", "--diff-filter=R", self.base, "--"))
        return dict(zip(fields[2::3], fields[1::3], strict=True))

    def _pretend_to_track(self, names: Sequence[str]) -> None:
        empty = self._run("hash-object", "--stdin").strip()
        entries = "".join(f"100644 {empty}\t{name}\0" for name in names)
        self._run("update-index", "-z", "--add", "--index-info", given=os.fsencode(entries))

    def export(self, scratch: Path) -> Path:
        """The base's files, in a folder that has the work tree's name, since a suite's stem may be that."""
        tree, index = scratch / "tree" / self.root.name, scratch / "index"
        (tree / ".git").mkdir(parents=True, exist_ok=True)  # which marks a project's root
        _git(self.root, "read-tree", self.base, index=index)
        _git(self.root, "checkout-index", "--all", "--force", f"--prefix={tree.as_posix()}/", index=index)
        for name in self._submodules:
            if name.removesuffix("/") not in self.changed and os.path.isdir(self.root / name):
                shutil.copytree(self.root / name, tree / name, symlinks=True, dirs_exist_ok=True)
        return tree
