"""Switching the plugin on: what this pytest run asks for, and who plays which part in it."""

from __future__ import annotations

import fnmatch
import glob
import os
from collections.abc import Callable
from pathlib import Path

import pytest

from .._documents.source import absolute
from .._loading.selection import Selection, SelectionError, matches_any
from .._loading.workspace import Workspace
from .._reports.files import ReportPathError, check_paths, wants_evidence
from .._results.evaluation import Options
from .._run.run import Run
from .._run.self_test import SelfTestError
from .collection import Collection
from .gathering import Gathering
from .sharing import FOLDER_KEY, share_through


def activate(config: pytest.Config) -> None:
    cwd = config.invocation_params.dir
    worker_input = getattr(config, "workerinput", None)
    given = _given_paths(config)
    checks_paths = [] if given else [absolute(_ini_folder(config) / each) for each in config.getini("checks_paths")]
    reports = [absolute(cwd / os.path.expanduser(each)) for each in config.getoption("--checks-report") or ()]
    signers = config.getini("checks_allowed_signers")
    allowed_signers = absolute(_ini_folder(config) / signers) if signers else None
    options = Options.of(config.option, "checks_", allowed_signers, evidence=wants_evidence(reports))
    named = [path for path in given if path.suffix != ".py"] + list(filter(os.path.isfile, checks_paths))
    workspace = Workspace(named, cwd, pack_only=config.getoption("--checks-pack-only"))
    selection, skip = Selection(workspace), _skipper(config)
    try:
        if worker_input is None:
            check_paths(reports, given)
        run = Run(workspace, options, share_through(worker_input and worker_input.get(FOLDER_KEY)))
        if not given:
            selection.add_project(checks_paths, skip)
    except (ReportPathError, SelectionError, SelfTestError) as error:
        raise pytest.UsageError(f"checks-of-checks: {error}") from None
    # A node id asks for that item alone, and not for the suites of its set.
    whole_files = {absolute(cwd / each) for each in config.args if "::" not in each}
    for path in given:
        if os.path.isdir(path):
            selection.add_folder(path, skip)
        elif os.path.isfile(path) and path.suffix != ".py":
            selection.add_file(path, named=path in whole_files)
    config.add_cleanup(run.close)
    collection = Collection(config, run, selection)
    config.pluginmanager.register(collection, "checks-of-checks-collection")
    if worker_input is None:
        whole_project = not given or workspace.base in given
        config.pluginmanager.register(
            Gathering(config, collection, reports, whole_project), "checks-of-checks-gathering"
        )


def _ini_folder(config: pytest.Config) -> Path:
    return config.inipath.parent if config.inipath else config.rootpath


def _given_paths(config: pytest.Config) -> list[Path]:
    """Empty when the user gave no paths, or just the `testpaths`, as IDEs do."""
    if config.args_source != pytest.Config.ArgsSource.ARGS:
        return []
    paths = [absolute(config.invocation_params.dir / each.partition("::")[0]) for each in config.args]
    patterns = (os.path.join(glob.escape(str(config.rootpath)), each) for each in config.getini("testpaths"))
    testpaths = {absolute(match) for pattern in patterns for match in glob.glob(pattern, recursive=True)}
    return [] if set(paths) == testpaths and not any("::" in each for each in config.args) else paths


def _skipper(config: pytest.Config) -> Callable[[Path], bool]:
    """pytest doesn't apply these to a path that it is handed, so we do before handing it over."""
    cwd, unwalked = config.invocation_params.dir, config.getini("norecursedirs")
    ignored = {absolute(cwd / each) for each in config.getoption("ignore") or ()}
    globs = [str(absolute(cwd / each)) for each in config.getoption("ignore_glob") or ()]

    def skip(path: Path) -> bool:
        if path in ignored or any(fnmatch.fnmatch(str(path), pattern) for pattern in globs):
            return True
        return matches_any(path, unwalked) and os.path.isdir(path)

    return skip
