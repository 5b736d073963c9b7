"""The pytest entry point. It only declares options, and loads the rest when one is given."""

from __future__ import annotations

import argparse

import pytest

from ._run.options import INI_FILES, SHARED_OPTIONS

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
    for name, text in INI_FILES.items():
        parser.addini(name, text, default="")


def _is_asked(options: argparse.Namespace) -> bool:
    names = (f"checks_{name.replace('-', '_')}" for name in ("of-checks", "items", *SHARED_OPTIONS))
    values = [getattr(options, name, None) for name in names]
    return any(value is not None and value is not False for value in values) and not getattr(options, "help", False)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if _is_asked(early_config.known_args_namespace):
        from ._base.collector import collector_paused

        with collector_paused():
            from ._pytest_plugin.report_paths import remove_earlier_reports

        remove_earlier_reports(early_config)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "checks_of_checks: an item of a check suite or an example set.")
    if _is_asked(config.option):
        from ._base.collector import collector_paused

        with collector_paused():
            from ._pytest_plugin.session import activate

        activate(config)
