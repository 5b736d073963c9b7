"""Suites that lie outside `testpaths` are collected as if pytest had walked to them."""

import pytest
from support import suite

CONFTEST = """
collect_ignore = ["a.checks.json", "c.checks.json"]

def pytest_runtest_setup(item):
    with open("order", "a") as file:
        print(item.path.name, file=file)
"""


@pytest.fixture(autouse=True)
def _suites(project):
    project.write("pytest.ini", "[pytest]\ntestpaths = tests\n")
    project.write("tests/test_one.py", "def test(): pass")
    project.write("checks/test_outside.py", "def test(): assert False")
    project.write("checks/conftest.py", CONFTEST)
    for name in ("checks/a", "checks/b", "checks/c", "checks/d", "more/e", "more/f", "[g]", "h"):
        project.write(f"{name}.checks.json", suite())


@pytest.mark.parametrize("workers", [[], ["-p", "xdist.plugin", "-n2"]], ids=["alone", "xdist"])
def test_each_runs_under_its_folders_conftest(project, workers):
    assert project.pytest(*workers).code == 0
    names = [entry["path"].partition(".")[0] for entry in project.report["suites"] if entry["passed"]]
    assert names == ["[g]", "checks/b", "checks/d", "h", "more/e", "more/f"]
    seen = {line.split()[0] for line in (project.path / "order").read_text().splitlines()}
    assert seen == {"b.checks.json", "d.checks.json"}


def test_they_come_in_order_and_the_last_failed_is_found_again(project):
    listed = project.pytest("--collect-only", "-q").out.splitlines()
    files = [line.partition(".")[0] for line in listed if line.endswith("verdict")]
    assert files == ["[g]", "checks/b", "checks/d", "h", "more/e", "more/f"]
    project.write("more/f.checks.json", suite(mutations=None))
    assert project.pytest().having("failed") != []
    assert list(project.pytest("--lf").outcomes.values()) == ["failed"]


def test_the_files_of_a_folder_share_its_node(project):
    lines = project.pytest("--collect-only").out.splitlines()
    [first], [second] = ([line for line in lines if f"{name}.checks.json>" in line] for name in "ef")
    assert first.index("<") == second.index("<")
