"""The audit's search for time that grows faster than the input."""

import pytest
from support import rule, suite_of


def found(project, body, good, bad, *options, **more):
    project.write("mine.py", f"import json, re\ndef f(d):\n    return bool({body})\n")
    content = suite_of(rule("python", callable="mine.py:f"), [good], [bad], **more)
    findings = project.validate(content, "--audit", *options)["findings"]
    return [each for each in findings if each["kind"] in ("slow",)]


@pytest.mark.parametrize(("body", "findings"), [("not re.search('[a-z]+@', d)", 1), ("'@' not in d", 0)])
def test_only_a_check_that_grows_too_fast_is_slow(project, body, findings):
    assert len(found(project, body, "plain", "me@home")) == findings
