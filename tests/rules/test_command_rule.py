import sys

import pytest
from support import rule, suite_of

IS_BAD = "import sys, time; text = sys.stdin.read(); bad = 'bad' in text\n"


def run(project, script, *arguments, good="fine", **options):
    project.write("lint.py", script)
    return project.result(
        suite_of(rule("command", argv=[sys.executable, "lint.py", *arguments], **options), [good], ["bad"])
    )


@pytest.mark.parametrize(
    ("script", "options", "reason"),
    [
        ("sys.exit(bad)", {}, "meets the trust rule"),
        ("sys.exit(3 * bad)", {"fail_codes": [3]}, "meets the trust rule"),
        ("print('E1'); sys.exit(bad)", {"fail_output": r"E\d"}, "meets the trust rule"),
        ("sys.exit(bad)", {"fail_output": r"E\d"}, "output lacks `fail_output`"),
        ("sys.exit(2 * bad)", {}, "exit code 2 is not in `fail_codes`"),
        ("assert not bad", {}, "crashed with a Python traceback"),
        ("print('x' * 3_000_000, flush=True); assert not bad", {}, "crashed with a Python traceback"),
        ("time.sleep(60 * bad)", {"timeout": 2}, "timed out"),
    ],
)
def test_exit_codes_and_output(project, script, options, reason):
    assert reason in run(project, IS_BAD + script, **options)["reason"]


def test_a_string_is_passed_as_it_is_and_other_values_as_json(project):
    assert run(project, IS_BAD + "sys.exit(text != 'a;$(b)')", good="a;$(b)")["verdict"] == "trusted"
    assert run(project, IS_BAD + "sys.exit(text.strip() != '[null]')", good=[None])["verdict"] == "trusted"


def test_a_file_with_the_suffix(project):
    script = "import sys; assert sys.argv[1].endswith('.md'); sys.exit(open(sys.argv[1]).read() == 'bad')"
    assert run(project, script, "{file}", suffix=".md")["verdict"] == "trusted"


def test_a_missing_program_is_an_error(project):
    assert "could not be run" in project.result(suite_of(rule("command", argv=["./absent"]), [1], [2]))["reason"]


@pytest.mark.parametrize(("key", "value"), [("suffix", "/../x"), ("fail_codes", [0]), ("timeout", 0)])
def test_an_option_out_of_range_is_an_error(project, key, value):
    assert key in project.errors(suite_of(rule("command", argv=["true"], **{key: value}), [1], [2]))
