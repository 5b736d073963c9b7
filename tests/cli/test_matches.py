"""Every command on one match of a suite with `for_each`, which has its own sets and records."""

import csv
import json

import pytest
from repositories import SUITE, by_name, family, schema_of, write_repository

from pytest_checks_of_checks import InvalidSuite, load_suite

A, B = f"{SUITE}::a", f"{SUITE}::b"
PROPOSAL = {"check": "schema", "document": {"a": -1}, "expect": "fail", "reason": "It is negative."}


@pytest.fixture(autouse=True)
def _repository(project):
    write_repository(project)


def entries(project, *arguments):
    project.last = project.command("validate", "--report=report.json", *arguments)
    return by_name(project)


def written(project):
    return sorted(path.name for path in project.path.glob("all.*") if path.name != SUITE)


def test_suggest_for_one_match_and_for_all(project):
    project.write("schemas/untested.json", schema_of("u"))
    assert f"suggest {A} -o all.a.suggested.examples.json" in project.command("validate", A, "--pressure").text
    assert project.command("suggest", A).code == 0
    assert written(project) == ["all.a.suggested.examples.json"]
    after = entries(project)
    assert (project.last.code, len(after["a"]["sets"]), len(after["b"]["sets"])) == (0, 2, 1)
    ran = project.command("suggest", SUITE, "--force")
    assert (ran.code, written(project)) == (0, ["all.a.suggested.examples.json", "all.b.suggested.examples.json"])
    assert "Left out, since it is untested" in ran.text
    assert project.command("validate", "--min-pinned=100").code == 0
    assert "-o takes the cases of one suite" in project.command("suggest", SUITE, "-o", "x.json").text


def test_proposals_and_answers_stay_with_their_match(project):
    project.write("reply.txt", json.dumps({"proposals": [PROPOSAL]}))
    assert '"required"' in project.command("audit", A, "--packet").out
    ran = project.command("audit", A, "--from=reply.txt", "--report=report.json")
    assert f"audit {A} --ask" in ran.text
    [finding] = [each for each in by_name(project)["a"]["findings"] if each["kind"] == "disputed"]
    assert project.command("audit", "--report=report.json").code == 0
    assert [any(each["kind"] == "disputed" for each in entry["findings"]) for entry in by_name(project).values()] == [
        True,
        False,
    ]
    assert project.command("audit", A, "--bad", finding["id"]).code == 0
    assert written(project) == ["all.a.audited.examples.yaml", "all.a.proposals.jsonl"]
    assert [each["passed"] for each in entries(project).values()] == [False, True]


def test_the_audit_reads_an_untested_schema(project):
    project.write("schemas/c.json", {**schema_of("c"), "additionalProperites": False})
    assert "additionalProperites" in project.command("audit", SUITE).text


@pytest.mark.parametrize("name", ["gone.proposals.jsonl", "all.gone.proposals.jsonl", "all.proposals.jsonl"])
def test_proposals_without_a_suite_are_named_only_under_the_audit(project, name):
    project.write(name, json.dumps({**PROPOSAL, "by": "a model"}) + "\n")
    project.write("tenders.proposals.jsonl", '{"price": 1}\n')
    assert (project.command("validate").code, project.pytest().code) == (0, 0)
    for ran in (project.command("audit"), project.command("validate", "--audit"), project.pytest("--checks-audit")):
        assert ran.code != 0
        assert f"{name}:1: these proposals" in ran.text
        assert "tenders" not in ran.text


def test_a_review_is_of_one_match(project):
    project.write(SUITE, family(author="writer"))
    assert project.command("review", A, "--reviewer=reader", "--verdict=accept", "--finding=Read it.").code == 0
    assert written(project) == ["all.a.reviews.jsonl"]
    assert [each["passed"] for each in entries(project, "--require-review").values()] == [True, False]
    project.write("good/b/two.json", {"b": 2})
    assert entries(project)["a"]["passed"]
    project.write("good/a/two.json", {"a": 2})
    assert not entries(project)["a"]["passed"]


def test_judges_answer_for_one_match(project):
    content = family(checks=[{"id": "schema", "why": "w", "rubric_item": "It has a number."}])
    project.write(SUITE, content)
    assert f"judge {A} --judge NAME" in project.command("validate", A).text
    assert project.command("judge", A, "--judge=one", "--export=sheet.csv").code == 0
    with open("sheet.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with open("sheet.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows({**row, "answer": "pass" if "1" in row["document"] else "fail"} for row in rows)
    assert project.command("judge", A, "--judge=one", "--import=sheet.csv").code == 0
    assert written(project) == ["all.a.judgments.jsonl"]
    assert [len(each["checks"]["schema"]["judges"]) for each in entries(project).values()] == [1, 0]
    assert project.last.code == 1


def test_sweep_and_the_library_use_the_named_match(project):
    assert [project.command("sweep", each, "good/a/one.json").code for each in (A, B)] == [0, 1]
    load_suite(A).assert_passes({"a": 1})
    with pytest.raises(AssertionError, match=B):
        load_suite(B).assert_passes({"a": 1})


def test_the_file_alone_is_refused_where_one_suite_is_needed(project):
    assert f"Name one, as {A}." in project.command("sweep", SUITE, "good/a/one.json").text
    project.write("schemas/c.json", schema_of("c"))
    for address, cause in [(SUITE, "Name one"), (f"{SUITE}::c", "is untested"), (f"{SUITE}::d", "has no match")]:
        with pytest.raises(InvalidSuite, match=cause):
            load_suite(address)


@pytest.mark.parametrize("name", ["good/a/one.json", "schemas/b.json"])
def test_a_report_replaces_no_file_of_any_match(project, name):
    before = project.read(name)
    assert project.command("validate", A, f"--report={name}").code == 2
    assert project.read(name) == before
