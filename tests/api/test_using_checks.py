import asyncio
import json
import subprocess
import warnings

import pytest
from support import COMMAND, check, example, mutation, rule, suite, suite_of

from pytest_checks_of_checks import AdvisoryWarning, InvalidSuite, Refusal, load_suite

STAGED = suite(
    checks=[check(), check("calm", rule("pattern_absent", "title", pattern="!"), stage="advisory")],
    mutations=[mutation(), mutation("loud", {"op": "append_text", "path": "title", "text": "!"}, ["calm"])],
)
UNFIT = [
    suite(mutations=None),
    suite(checks=[check(stage="advisory")]),
    suite(checks=[check(xfail="x")], mutations=None),
]


def test_the_library(project):
    loaded = load_suite(project.write("s.checks.json", STAGED))
    assert loaded.validate().verdicts == {"has-title": "trusted", "calm": "trusted"}
    [violation] = loaded.violations({"title": "!"})
    assert violation.check == "calm"
    assert violation.path == "title"
    assert violation.stage == "advisory"
    loaded.assert_passes({"title": ("T",)})
    with pytest.raises(AssertionError, match=r"has-title: title: is missing\n.*why: Reason for has-title"):
        loaded.assert_passes({})
    with pytest.raises(Refusal, match="not a JSON value"):
        loaded.assert_passes({"title": object()})


def test_an_advisory_hit_is_shown_and_fails_nothing_even_under_w_error(project):
    loaded = load_suite(project.write("s.checks.json", STAGED))
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("error")
        loaded.assert_passes({"title": "T!"})
    [warning] = shown
    assert warning.category is AdvisoryWarning
    assert "advisory calm" in str(warning.message)


@pytest.mark.parametrize("content", UNFIT)
def test_an_unfit_suite_is_refused(project, content):
    with pytest.raises(Refusal) as refusal:
        load_suite(project.write("s.checks.json", content)).assert_passes({"title": "T"})
    assert not isinstance(refusal.value, AssertionError)
    assert project.command("sweep", "s.checks.json", project.write("o.json", {"title": "T"})).code == 2


def test_an_invalid_suite_lists_its_errors(project):
    with pytest.raises(InvalidSuite, match=r"s.checks.json:\d+: .*unknown key"):
        load_suite(project.write("s.checks.json", suite(extra=1)))


def test_an_error_fails_the_output_also_inside_an_event_loop(project):
    project.write("mine.py", "async def f(d): return d['a'] == 1")
    loaded = load_suite(
        project.write("s.checks.json", suite_of(rule("python", callable="mine.py:f"), [{"a": 1}], [{"a": 2}]))
    )

    async def test():
        loaded.assert_passes({"a": 1})
        loaded.assert_passes({})

    with pytest.raises(AssertionError, match="c: error: KeyError"):
        asyncio.run(test())
    assert project.command("sweep", "s.checks.json", project.write("o.json", {"b": 1})).code == 1


def test_what_a_check_prints_stays_out_of_a_commands_output(project):
    project.write("mine.py", "import os\nprint('noise')\ndef f(d):\n os.system('echo noise'); return d == 1")
    project.write("s.checks.json", suite_of(rule("python", callable="mine.py:f"), [1], [2]))
    done = subprocess.run([*COMMAND, "review", "s.checks.json", "--packet"], capture_output=True, check=True)
    assert json.loads(done.stdout)["checks"]["c"]["verdict"] == "trusted"
    done = subprocess.run([*COMMAND, "sweep", "s.checks.json", "-"], input=b"1\n2\n", capture_output=True)
    assert done.returncode == 1
    assert b"noise" not in done.stdout


def test_validate_exit_codes(project):
    for paths in ([], ["absent"], ["pytest.ini"]):
        assert project.command("validate", *paths).code == 2
    project.write("s.checks.json", suite(known_bad=[example("odd", {"title": 1})]))
    ran = project.command("validate")
    assert ran.code == 1
    assert "FAILED s.checks.json::suite[all-bad-caught] No check catches 1 bad case" in ran.text


@pytest.mark.parametrize("command", ["validate", "sweep", "suggest", "draft", "judge", "review"])
def test_help_has_an_example_and_the_exit_codes(command):
    text = subprocess.run([*COMMAND, command, "--help"], capture_output=True, text=True, check=True).stdout
    assert f"\n  checks-of-checks {command}" in text
    assert "exit codes" in text


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent.checks.json", "is not a file"), ("s.examples.json", "not a suite. Its suite is s.checks.json")],
)
def test_only_a_suite_can_be_loaded(project, name, message):
    project.write("s.checks.json", suite())
    project.write("s.examples.json", {"known_bad": [example("empty", {})]})
    with pytest.raises(InvalidSuite, match=message):
        load_suite(name)


def test_assert_passes_names_the_checks_that_it_cannot_apply(project):
    project.write("s.checks.json", suite(checks=[check(), {"id": "kind", "why": "w", "rubric_item": "Kind."}]))
    with warnings.catch_warnings(record=True) as shown:
        load_suite("s.checks.json").assert_passes({"title": "T"})
    assert ["judgment checks not applied: kind" in str(each.message) for each in shown] == [True]
