"""`--since`: cases, checks and suites that a change edits or drops."""

import pytest
from history import SCHEMA, changes_of, schema_repository, schema_suite, summary, with_timeout
from support import check, example, mutation, rule, suite


@pytest.fixture
def repo(pytester):
    return schema_repository(pytester)


def test_a_new_suite_says_so_and_a_removed_one_is_reported_by_its_neighbour(repo):
    new, old = repo.entries({"a.checks.json": suite()})
    assert (new["since"]["status"], old["since"]["status"]) == ("new", "unchanged")
    repo.commit()
    [found] = repo.changes({"a.checks.json": None})
    assert (found["kind"], found["severity"], found["file"]) == ("dropped-evidence", "warning", "a.checks.json")
    assert found["message"] == "the suite a.checks.json was removed, with 1 check: has-title."


def test_a_good_example_that_was_edited_to_suit_the_check(repo):
    edited = schema_suite(known_good=[example("good", {"name": "n", "timeout": 3})])
    assert repo.changes({"s.checks.json": edited}) == []
    found, tightened = repo.changes({"s.schema.json": with_timeout(maximum=3)})
    assert summary([found, tightened]) == [("edited-good", "warning"), ("tightened", "warning")]
    assert found["witness"]["document"] == {"name": "n", "timeout": 5}
    assert "good was changed, and the check fails what was there before: timeout:" in found["message"]


def test_a_good_example_that_is_kept_from_the_check_or_relabelled(repo):
    checks = [*schema_suite()["checks"], check("named", rule("present", "name"))]
    short, old = example("short", {"name": "n", "timeout": 1}), {"name": "n", "timeout": 5}
    repo.put({"s.schema.json": with_timeout(maximum=3)})
    limited = schema_suite(checks=checks, known_good=[short, example("good", old, only_for=["named"])])
    assert "limited to other checks" in repo.changes({"s.checks.json": limited})[0]["message"]
    relabelled = schema_suite(known_good=[short], known_bad=[example("good", old, targets=["c"])])
    assert "relabelled as bad" in repo.changes({"s.checks.json": relabelled})[0]["message"]


@pytest.mark.parametrize(("generated", "severity"), [(False, "warning"), (True, "note")])
def test_a_removed_set_whose_bad_case_now_passes(repo, generated, severity):
    slow = mutation("slow", {"op": "set", "path": "timeout", "value": 61}, ["c"])
    still_bad = mutation("text", {"op": "set", "path": "timeout", "value": "x"}, ["c"])
    repo.commit({"s.examples.json": {"generated": generated, "mutations": [slow, still_bad]}})
    assert repo.changes({"s.examples.json": None}) == []
    dropped, _ = repo.changes({"s.schema.json": with_timeout(maximum=99)})
    assert (dropped["kind"], dropped["severity"], dropped["cases"]) == ("dropped-evidence", severity, ["slow@good"])


def test_a_check_that_is_removed_made_advisory_or_renamed(repo):
    def with_check(*more):
        return {"s.checks.json": schema_suite(checks=[*schema_suite()["checks"], *more])}

    named = check("named", rule("present", "name"))
    repo.commit(with_check(named))
    [removed], [advisory] = repo.changes(with_check()), repo.changes(with_check({**named, "stage": "advisory"}))
    assert summary([removed, advisory]) == [("dropped-evidence", "warning")] * 2
    assert (removed["check"], advisory["check"]) == ("named", "named")
    assert repo.changes(with_check(check("has-name", rule("present", "name")))) == []


@pytest.mark.parametrize(("target", "is_lost"), [("c", True), ("advice", False)])
def test_an_advisory_check_does_not_stand_in_for_a_gating_one(repo, target, is_lost):
    content = schema_suite()
    content["checks"].append(check("advice", rule("json_schema", schema=SCHEMA), stage="advisory"))
    slow = example("slow", {"name": "n", "timeout": 61}, targets=[target])
    repo.commit({"s.checks.json": {**content, "known_bad": [*content["known_bad"], slow]}})
    found = repo.changes({"s.checks.json": content, "s.schema.json": with_timeout(maximum=99)})
    assert (("dropped-evidence", "warning") in summary(found)) == is_lost


@pytest.mark.parametrize(
    "edit",
    [
        {"other/t.checks.json": None, "build/t.checks.json": suite()},
        {"pytest.ini": "[pytest]\nnorecursedirs = other dist\n"},
        {"pytest.ini": "[pytest]\naddopts = --ignore=other\n"},
    ],
)
def test_a_suite_that_a_run_no_longer_reaches_is_dropped_evidence(repo, edit):
    repo.commit(
        {"other/t.checks.json": suite(), "dist/never.checks.json": suite(checks=[check("has-title", stage="advisory")])}
    )
    repo.put(edit)
    assert repo.pytest("--checks-since=main", "--checks-fail-on=warning").having("failed") == ["suite[findings]"]
    [found] = changes_of(repo.report["suites"][0])
    assert found["kind"] == "dropped-evidence"
    assert "other/t.checks.json is now where pytest doesn't look" in found["message"]


def test_a_match_that_lost_all_its_examples_is_dropped_evidence(repo):
    family = {
        **suite(known_good=[{"file": "good/{name}/*.json", "provenance": "synthetic"}]),
        "for_each": "schemas/{name}.json",
        "waivers": [{"finding": "untested", "reason": "Many have no examples yet."}],
    }
    examples = {f"good/{name}/1.json": {"title": name} for name in ("kept", "emptied")}
    repo.commit(
        {"f.checks.json": family, **examples, **{f"schemas/{name}.json": {} for name in ("kept", "emptied", "e")}}
    )
    [found] = [each for entry in repo.entries({"good/emptied/1.json": None}) for each in changes_of(entry)]
    assert found["kind"] == "dropped-evidence"
    assert "f.checks.json::emptied lost all its examples" in found["message"]
