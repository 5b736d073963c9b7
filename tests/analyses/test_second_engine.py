"""Python's jsonschema as a second opinion on a schema."""

import re

import jsonschema
import pytest
from support import rule, suite_of

DRAFT = "https://json-schema.org/draft/2020-12/schema"
WORD = {"type": "string", "pattern": "^[a-z]+$"}


def differences(findings):
    return [each for each in findings if each["kind"] == "disagree"]


def in_bare(project, schema):
    project.write("a.schema.json", {"$schema": DRAFT, **schema})
    project.last = project.command("audit", "a.schema.json", "--report=report.json")
    [entry] = project.report["suites"]
    return differences(entry["findings"])


def in_suite(project, check, good, bad, **more):
    return differences(project.validate(suite_of(check, [good], [bad], **more), "--audit")["findings"])


def documents(findings):
    return [each["witness"]["document"] for each in findings]


@pytest.mark.parametrize("draft", [DRAFT, *(f"http://json-schema.org/draft-0{each}/schema#" for each in (4, 7))])
@pytest.mark.parametrize(
    ("schema", "python_passes"),
    [
        ({"properties": {"a": WORD}}, True),
        ({"properties": {"a": {"pattern": r"^\d+$(?!\n)"}}}, True),
        ({"properties": {"a": {"pattern": r"^\w+$(?!\n)"}}}, True),
        ({"patternProperties": {"^x-[a-z]+$": {}}, "additionalProperties": False}, True),
        ({"items": {"$ref": "#/definitions/word"}, "definitions": {"word": WORD}}, True),
        ({"properties": {"a": {"multipleOf": 0.01}}}, False),
    ],
)
def test_the_real_library_gives_the_other_answer(project, draft, schema, python_passes):
    schema = {"$schema": draft, **schema}
    [witness] = [each["witness"] for each in in_bare(project, schema)]
    assert jsonschema.validators.validator_for(schema)(schema).is_valid(witness["document"]) is python_passes
    assert witness["answer"] == ("fail" if python_passes else "pass")


@pytest.mark.parametrize("pattern", [r"^\p{L}+$", "^(?<name>a)$"])
def test_a_pattern_that_python_cannot_compile(project, pattern):
    schema = {"properties": {"a": {"pattern": pattern}}}
    [finding] = in_bare(project, schema)
    assert finding["pointer"] == "/properties/a/pattern"
    with pytest.raises(re.error):
        jsonschema.Draft202012Validator(schema).is_valid(finding["witness"]["document"])


def test_one_finding_for_each_cause(project):
    digits = {"pattern": r"^\d+$"}
    assert len(in_bare(project, {"properties": {"a": WORD, "b": WORD, "c": digits, "d": digits}})) == 2


@pytest.mark.parametrize(
    "schema",
    [
        {"pattern": r"^[0-9]+$(?!\n)"},
        {"pattern": "^[a-z]"},
        {**WORD, "enum": ["a", "b"]},
        {"multipleOf": 0.5},
        {"pattern": "^[0-9-]+$", "format": "date"},
    ],
)
def test_no_finding_where_no_document_shows_it(project, schema):
    assert in_bare(project, {"properties": {"a": schema}}) == []


def test_format_is_no_difference(project):
    assert in_suite(project, rule("json_schema", schema={"format": "date"}), "2020-01-01", "soon") == []


def test_the_witness_is_near_an_example(project):
    found = in_suite(project, rule("json_schema", "a", schema=WORD), {"a": "abc", "b": 1}, {"a": "1", "b": 1})
    assert documents(found) == [{"a": "abc\n", "b": 1}]


def test_it_keeps_to_the_subject(project):
    check = rule("json_schema", schema={"properties": {"a": WORD, "b": WORD}})
    found = in_suite(project, check, {"a": "p", "b": "q"}, {"a": "p", "b": "1"}, subject="b")
    assert documents(found) == [{"a": "p", "b": "q\n"}]


def test_a_difference_on_an_example_is_shown(project):
    schema = {"patternProperties": {"": {"type": "integer"}}, "additionalProperties": False}
    assert documents(in_suite(project, rule("json_schema", schema=schema), {"a": 1}, {"a": "x"})) == [{"a": 1}]


@pytest.mark.parametrize("on_keys", [False, True])
def test_an_exponential_pattern_never_reaches_re(project, on_keys):
    pattern, text = "^(a+)+b", "a" * 60
    if on_keys:
        schema = {"patternProperties": {pattern: {}}, "additionalProperties": False}
        assert in_suite(project, rule("json_schema", schema=schema), {"ab": 1}, {text: 1}) == []
    else:
        assert in_suite(project, rule("json_schema", schema={"pattern": pattern}), "ab", text) == []


@pytest.mark.parametrize(
    ("outer", "good", "bad", "witness"),
    [
        ("each", {"a": [{"b": "p"}]}, {"a": [{"b": "1"}]}, {"a": [{"b": "p\n"}]}),
        ("json", {"a": '{"b": "p"}'}, {"a": '{"b": "1"}'}, {"a": '{"b": "p\\n"}'}),
    ],
)
def test_a_schema_inside_another_rule(project, outer, good, bad, witness):
    check = rule(outer, "a", then=rule("json_schema", "b", schema=WORD))
    assert documents(in_suite(project, check, good, bad)) == [witness]
