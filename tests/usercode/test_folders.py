"""A verdict is about the code in its own suite's folder."""

import pytest
from support import rule, suite_of


def write_suite(project, folder, reference):
    spec = rule("python", callable=reference)
    project.write(f"{folder}/s.checks.json", suite_of(spec, ["good"], ["bad"]))


@pytest.mark.parametrize("module", ["own_rules.text", "own_rules.deep.text"])
@pytest.mark.parametrize("by_file", [True, False])
def test_packages_without_an_init_file_are_kept_apart(project, module, by_file):
    for folder, answer in (("a", "text == 'good'"), ("b", "True")):
        project.write(f"{folder}/{module.replace('.', '/')}.py", f"def f(text): return {answer}")
        project.write(f"{folder}/mine.py", f"from {module} import f")
        write_suite(project, folder, "mine.py:f" if by_file else f"{module}:f")
    project.pytest()
    assert [each["checks"]["c"]["verdict"] for each in project.report["suites"]] == ["trusted", "revise"]


def test_a_folder_with_an_installed_packages_name_does_not_displace_it(project):
    project.write("pytest/sample.py", "")
    project.write("mine.py", "import sys\ndef f(text): return 'pytest' in sys.modules and text == 'good'")
    spec = rule("python", callable="mine.py:f")
    assert project.result(suite_of(spec, ["good"], ["bad"], repeat="same-process"))["verdict"] == "trusted"
