"""GitHub Actions obeys a line of a log that starts with two colons, so no id may start one."""

import pytest
from support import check, example, mutation, suite

COMMAND = "::error::forged"


def commands_in(ran):
    return [line for line in (ran.out + ran.err).splitlines() if line.lstrip().startswith("::")]


def write_suites(project, names):
    """The names come up as failed good examples, missed targets, uncaught cases and known gaps."""
    project.write("good.checks.json", suite(known_good=[example(name, {"title": ""}) for name in names]))
    missed = [example(name, {"title": 1}, targets=["has-title"]) for name in names]
    project.write("bad.checks.json", suite(known_bad=missed))
    blank = {"op": "set", "path": "title", "value": " "}
    project.write("gap.checks.json", suite(mutations=[mutation(name, blank, xfail="later") for name in names]))


@pytest.fixture(params=["pytest", "validate"])
def run(request, project):
    if request.param == "pytest":
        return lambda: project.pytest("-v", "-rA")
    return lambda: project.command("validate", "-v")


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n", "\n  "])
def test_a_line_end_in_an_id_starts_no_command(project, run, line_end):
    write_suites(project, [f"a{line_end}{COMMAND}"])
    ran = run()
    assert ran.code == 1
    assert COMMAND in ran.out
    assert commands_in(ran) == []


def test_an_id_that_wraps_starts_no_command(project, run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    write_suites(project, [f"{'x' * length} {COMMAND}" for length in range(20, 90, 10)])
    ran = run()
    assert ran.code == 1
    assert commands_in(ran) == []
    assert any(line.lstrip().startswith(f"\\{COMMAND}") for line in ran.out.splitlines()), "no id wrapped there"


def test_an_id_in_an_error_starts_no_command(project, run):
    project.write("s.checks.json", suite(checks=[check(f"a\n{COMMAND}")]))
    ran = run()
    assert ran.code != 0
    assert COMMAND in ran.out + ran.err
    assert commands_in(ran) == []
