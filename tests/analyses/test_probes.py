"""Each probe shows a faulty check, and is silent on the mended one."""

import pytest
from support import rule, suite_of


def found(project, body, good, bad, *options, **more):
    project.write("mine.py", f"import json, re\ndef f(d):\n    return bool({body})\n")
    content = suite_of(rule("python", callable="mine.py:f"), [good], [bad], **more)
    findings = project.validate(content, "--audit", *options)["findings"]
    return [each for each in findings if each["kind"] in ("near-miss", "evasion", "brittle")]


@pytest.mark.parametrize(
    ("faulty", "mended", "good", "bad", "witness"),
    [
        ("re.match('on|off', d)", "re.fullmatch('on|off', d)", "on", "up", "onxx !?"),
        ("d.endswith('7')", "d.endswith(' 7')", "It is 7", "It is 9", "It is 17"),
        ("isinstance(d['n'], int)", "type(d['n']) is int", {"n": 3}, {"n": "a"}, {"n": True}),
        ("'a secret' not in d", "'a secret' not in d.lower()", "All is well", "It is a secret", "It is a Secret"),
        ('"can\'t" in d', "re.search('can.t', d)", "I can't go", "I will go", "I can\u2019t go"),
        ("d", "d.strip()", "name", "", "   "),
    ],
)
def test_a_probe_tells_a_faulty_check_from_a_mended_one(project, faulty, mended, good, bad, witness):
    assert [each["witness"]["document"] for each in found(project, faulty, good, bad)] == [witness]
    assert found(project, mended, good, bad) == []


def test_probes_keep_to_the_subject(project):
    body, good, bad = "re.match('on', d['a']) and re.match('on', d['b'])", {"a": "on", "b": "on"}, {"a": "", "b": ""}
    assert [each["path"] for each in found(project, body, good, bad, subject="b")] == ["b"]
