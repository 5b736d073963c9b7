"""A set that a run comes to is used, or is named."""

import pytest
from support import example, suite

MISSED = {"known_bad": [example("missed", {"title": "bad"}, targets=["has-title"])]}


@pytest.fixture
def copied(project):
    project.write("checks/s.checks.json", suite())
    project.write("tests/copy/s.checks.json", suite())
    project.write("tests/data/s.examples.json", MISSED)
    return project


@pytest.mark.parametrize("arguments", [["--ignore=tests/copy"], ["checks", "tests/data"]])
def test_a_set_that_a_left_out_copy_takes_fails_the_run(copied, arguments):
    ran = copied.pytest(*arguments)
    assert ran.code == 1
    assert "its suite tests/copy/s.checks.json is not part of this run" in ran.text
    assert not copied.report["passed"]


@pytest.mark.parametrize("arguments", [[], ["-p", "xdist.plugin", "-n1"]])
def test_so_does_one_whose_copy_a_conftest_ignores(copied, arguments):
    copied.write("tests/conftest.py", "collect_ignore = ['copy']")
    ran = copied.spawn("--checks-of-checks", *arguments)
    assert ran.code == 1
    assert "this example set is not used" in ran.text


def test_a_set_may_be_left_out_with_its_suite(copied):
    assert copied.pytest("--ignore=tests").code == 0
    assert "skipped" not in copied.report


def test_a_set_beside_an_ignored_suite_is_only_named(project):
    project.write("a/s.checks.json", suite())
    project.write("b/s.checks.json", suite())
    project.write("b/s.examples.json", MISSED)
    assert project.pytest("--ignore=b/s.checks.json").code == 0
    assert [each["path"] for each in project.report["skipped"]] == ["b/s.examples.json"]


def test_a_set_whose_only_suite_never_runs_is_named(project):
    project.write("renamed.checks.json", suite())
    project.write("build/s.checks.json", suite())
    project.write("s.examples.json", MISSED)
    assert "skipped s.examples.json: its suite build/s.checks.json is not part of this run" in project.pytest().text


def test_so_does_validate(copied):
    assert copied.command("validate", "checks", "tests/data").code == 2
