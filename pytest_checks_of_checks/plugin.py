"""The pytest entry point. It only declares options, and loads the rest when one is given."""

from __future__ import annotations

import pytest

from ._run.options import SHARED_OPTIONS

__all__: list[str] = []


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("checks-of-checks", "validating check suites (every option implies --checks-of-checks)")
    group.addoption(
        "--checks-of-checks",
        action="store_true",
        help="Collect check suites and example sets, and give each check a verdict.",
    )
    group.addoption(
        "--checks-items",
        choices=("all", "targeted", "verdicts"),
        help="Which cases become test items: all (the default), good examples and targets, or none.",
    )
    for name, settings in SHARED_OPTIONS.items():
        group.addoption(f"--checks-{name}", **settings)
    parser.addini("checks_paths", "Where to look for suites when no paths are given.", type="args", default=[])
    parser.addini("checks_allowed_signers", "An SSH allowed signers file that reviews must verify against.", default="")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "checks_of_checks: an item of a check suite or an example set.")
    values = [config.getoption(f"--checks-{name}") for name in ("of-checks", "items", *SHARED_OPTIONS)]
    if any(value is not None and value is not False for value in values) and not config.getoption("help", False):
        from ._pytest_plugin.session import activate

        activate(config)
