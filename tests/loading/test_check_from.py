"""`check_from`: each row names its own checks."""

import pytest
from support import check, mutation, rule

ROWS = "Check,label,text\nno-a,good,b\nno-a,bad,a\n no.b ,good,a\nno:b,bad,b\n"


def routed(project, rows=ROWS, file="rows.csv", **more):
    project.write(file, rows)
    entry = {"file": file, "check_from": "check", "example_from": "text", "provenance": "synthetic"}
    return {
        "checks": [check(name, rule("pattern_absent", "$", pattern=name[-1])) for name in ("no-a", "no.b")],
        "known_good": [{**entry, "where": {"path": "label", "equals": "good"}}],
        "known_bad": [{**entry, "where": {"path": "label", "equals": "bad"}, **more}],
    }


def test_each_check_gets_its_own_rows_alone(project):
    project.write("s.checks.json", routed(project))
    session = project.pytest("--checks-items=all", "--checks-fail-on=warning")
    assert session.code == 0, session.text
    assert [name for name in session.having("passed") if "rows" in name] == [
        "no-a::bad[rows.csv:2]",
        "no-a::good[rows.csv:1]",
        "no.b::bad[rows.csv:4]",
        "no.b::good[rows.csv:3]",
    ]


def test_a_bad_row_is_a_target_that_no_other_check_can_catch(project):
    entry = project.validate(routed(project, ROWS + "no-a,bad,bb\n"))
    assert (entry["checks"]["no-a"]["missed"], entry["caught"]["rows.csv:5"]) == (["rows.csv:5"], False)


def test_a_row_may_list_several(project):
    rows = [{"check": ["no-a", "no.b"], "label": label, "text": text} for label, text in (("good", "c"), ("bad", "a"))]
    suite = routed(project, rows, "rows.json")
    for kind in ("known_good", "known_bad"):
        suite[kind][0]["rows"] = "$"
    checks = project.validate(suite)["checks"]
    assert (checks["no-a"]["killed"], checks["no.b"]["missed"]) == (["rows.json:2"], ["rows.json:2"])


def test_a_mutation_for_every_example_takes_its_targets_rows(project):
    suite = {**routed(project), "mutations": [mutation("m", {"op": "append_text", "path": "$", "text": "a"}, ["no-a"])]}
    entry = project.validate(suite)
    assert (entry["passed"], [case for case in entry["caught"] if "@" in case]) == (True, ["m@rows.csv:1"])


def test_suites_that_share_a_set_each_take_their_rows(project):
    suite = routed(project)
    first, second = suite.pop("checks")
    project.write("s.examples.json", suite)
    project.write("other.checks.json", {"target_template_ref": "s", "checks": [second]})
    entry = project.validate({"checks": [first]})
    assert (entry["passed"], entry["caught"]) == (True, {"rows.csv:2": True})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("no-aa,bad,aa", 'rows.csv:6: `check_from` gives the unknown check "no-aa". Did you mean "no-a"?'),
        (",bad,aa", "rows.csv:6: `check_from` needs a check's id"),
        ("no-a,bad,b", "is the same document as the known-good example"),
    ],
)
def test_a_bad_row_is_an_error(project, row, message):
    assert message in project.errors(routed(project, f"{ROWS}{row}\n"))


@pytest.mark.parametrize(
    ("more", "message"), [({"targets": ["no-a"]}, "Remove one"), ({"check_from": "chek"}, 'Did you mean "Check"')]
)
def test_a_bad_entry_is_an_error(project, more, message):
    assert message in project.errors(routed(project, **more))


def test_a_bad_answer_to_an_audit_stays_with_its_rows_check(project):
    project.write("own.py", "a = lambda row: row['a'] > 0\nb = lambda row: row['b'] > 0\n")
    rows = [{"check": name, name: number, "ok": number > 0} for name in "ab" for number in (1, 0)]
    project.write("rows.json", rows)
    entry = {"file": "rows.json", "rows": "$", "check_from": "check"}
    suite = {
        "checks": [check(name, rule("python", callable=f"own.py:{name}")) for name in "ab"],
        "known_good": [{**entry, "where": {"path": "ok", "equals": True}}],
        "known_bad": [{**entry, "where": {"path": "ok", "equals": False}}],
    }
    findings = project.validate(suite, "--audit")["findings"]
    crash = next(each["id"] for each in findings if each["kind"] == "crashes" and each["check"] == "a")
    ran = project.command("audit", "s.checks.json", f"--bad={crash}")
    checks = project.validate()["checks"]
    assert (list(checks["a"]["errors"]), checks["b"]["verdict"]) == ([crash], "trusted"), ran.text


def test_only_for_may_not_keep_a_bad_example_from_its_target(project):
    suite = routed(project)
    suite["known_bad"].append({"id": "x", "example": "aa", "targets": ["no-a"], "only_for": ["no.b"]})
    assert 'keeps the example from its target "no-a"' in project.errors(suite)


def test_workers_give_each_check_the_same_rows(project):
    alone = project.validate(routed(project, ROWS + "no-a,bad,bb\n"))
    assert [check["verdict"] for check in alone["checks"].values()] == ["revise", "trusted"]
    assert project.spawn("-p", "xdist.plugin", "-n2", "--checks-report=report.json").code == 1
    assert project.report["suites"] == [alone]
