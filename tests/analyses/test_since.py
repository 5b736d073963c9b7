"""`--since`: the repository, the suite's own parts, and the reports."""

import json

import pytest
from history import SCHEMA, Repository, changes_of, schema_suite, summary, with_timeout
from support import check, example, mutation, rule, suite

LOOSER = {"s.schema.json": with_timeout(type=["integer", "string"])}


@pytest.fixture
def repo(pytester):
    repo = Repository(pytester)
    repo.commit({"s.checks.json": schema_suite(), "s.schema.json": SCHEMA})
    return repo


def test_a_loosened_clause_has_its_line_a_sentence_and_a_document(repo):
    [found] = repo.changes(LOOSER)
    assert (found["kind"], found["severity"], found["file"]) == ("loosened", "warning", "s.schema.json")
    assert '"type": [' in (repo.path / "s.schema.json").read_text().splitlines()[found["line"] - 1]
    assert found["message"].startswith("`timeout` now accepts strings")
    assert found["witness"]["document"] == {"name": "n", "timeout": "x"}
    assert repo.entry["since"] == {"ref": "main", "base": repo.git("rev-parse", "main"), "status": "changed"}
    assert repo.last.code == 0
    assert "suggest s.checks.json --since=main" in repo.last.text
    repo.changes(None, "--fail-on=warning")
    assert repo.last.code == 1


def test_a_case_makes_a_note_only_of_the_clause_that_it_shows(repo):
    good = [example("good", {"name": "n", "timeout": 5}), example("text", {"name": "n", "timeout": "5s"})]
    schema = with_timeout(type=["integer", "string"], maximum=30)
    loosened, tightened = repo.changes({"s.schema.json": schema, "s.checks.json": schema_suite(known_good=good)})
    assert summary([loosened, tightened]) == [("loosened", "note"), ("tightened", "warning")]
    assert loosened["cases"] == ["text"]
    assert 30 < tightened["witness"]["document"]["timeout"] <= 60


def test_it_compares_with_the_merge_base_and_touches_nothing(repo):
    repo.git("checkout", "-qb", "topic")
    repo.git("checkout", "-q", "main")
    repo.commit({"s.schema.json": with_timeout(maximum=10)})
    repo.git("checkout", "-q", "topic")
    repo.commit(LOOSER)
    (repo.path / "s.checks.json").touch()  # which git would note in its index
    before = {file: file.read_bytes() for file in repo.path.rglob("*") if file.is_file()}
    assert summary(repo.changes()) == [("loosened", "warning")]
    (repo.path / "report.json").unlink()
    assert {file: file.read_bytes() for file in repo.path.rglob("*") if file.is_file()} == before


def test_an_edit_that_git_is_told_to_overlook_is_seen(repo):
    repo.git("update-index", "--assume-unchanged", "s.schema.json")
    assert summary(repo.changes(LOOSER)) == [("loosened", "warning")]


def test_an_edit_behind_a_link_is_seen(repo):
    repo.git("mv", "s.schema.json", "real.json")
    (repo.path / "s.schema.json").symlink_to("real.json")
    repo.commit()
    assert summary(repo.changes({"real.json": LOOSER["s.schema.json"]})) == [("loosened", "warning")]


def test_a_linked_work_tree_from_a_folder_inside_it(repo, tmp_path_factory, monkeypatch):
    tree = tmp_path_factory.mktemp("other") / "with space"
    repo.git("config", "core.autocrlf", "true")
    repo.git("worktree", "add", "-q", "-b", "topic", str(tree))
    (tree / "s.schema.json").write_text(json.dumps(LOOSER["s.schema.json"]))
    (tree / "inner").mkdir()
    monkeypatch.chdir(tree / "inner")
    assert "warning loosened in c, ../s.schema.json:1" in repo.command("validate", "--since=main").text


def test_a_schema_that_git_ignores_is_not_taken_as_unchanged(repo):
    repo.git("rm", "-q", "--cached", "s.schema.json")
    repo.commit({".gitignore": "s.schema.json\n"})
    assert summary(repo.changes()) == [("not-compared", "warning")]


def test_nothing_changed(repo):
    assert repo.changes({"notes.txt": "Not tracked."}) == []
    assert repo.entry["since"]["status"] == "unchanged"
    assert "of 1 suite: 1 unchanged." in repo.last.text


@pytest.mark.parametrize(
    ("ref", "words"), [("nope", "git knows no revision nope"), ("", "is empty"), ("--all", "no revision")]
)
def test_an_unknown_revision_is_a_usage_error(repo, ref, words):
    command, session = repo.command("validate", f"--since={ref}"), repo.pytest(f"--checks-since={ref}")
    assert (command.code, session.code) == (2, pytest.ExitCode.USAGE_ERROR)
    assert words in command.text
    assert words in session.text


def test_no_repository_is_a_usage_error(project):
    project.write("s.checks.json", suite())
    ran = project.command("validate", "--since=main")
    assert ran.code == 2
    assert "needs a git repository" in ran.text


def test_a_shallow_clone_is_told_to_fetch(repo, tmp_path_factory, monkeypatch):
    repo.git("checkout", "-qb", "topic")
    repo.commit(LOOSER)
    clone = tmp_path_factory.mktemp("clone")
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", repo.path.as_uri(), str(clone))
    monkeypatch.chdir(clone)
    ran = repo.command("validate", "--since=origin/main")
    assert ran.code == 2
    assert "shallow clone lacks the merge base" in ran.text
    assert "fetch-depth: 0" in ran.text
    assert "Did you mean origin/main?" in repo.command("validate", "--since=main").text


@pytest.mark.parametrize("broken", [{"s.checks.json": '{"checks": ['}, {"s.schema.json": {"type": "objekt"}}])
def test_an_old_suite_that_does_not_load_is_not_unchanged(repo, broken):
    repo.commit(broken)
    [found] = repo.changes({"s.checks.json": schema_suite(), "s.schema.json": SCHEMA})
    assert summary([found]) == [("not-compared", "warning")]
    assert f"doesn't load, so nothing is known of what changed: {next(iter(broken))}:" in found["message"]
    assert repo.entry["since"]["status"] == "not-compared"


@pytest.mark.parametrize("is_staged", [True, False])
def test_renamed_files_are_followed(repo, is_staged):
    moved = schema_suite(checks=[check("c", rule("json_schema", schema="job.json"))])
    repo.put({"s.checks.json": None, "s.schema.json": None})
    repo.put({"new/job.checks.json": moved, "new/job.json": LOOSER["s.schema.json"]})
    if is_staged:
        repo.git("add", "-A")
    [found] = repo.changes()
    assert (found["kind"], found["file"]) == ("loosened", "new/job.json")
    assert repo.entry["since"]["renamed_from"] == "s.checks.json"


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


def test_calling_a_written_set_generated_is_a_new_excuse(repo):
    slow = mutation("slow", {"op": "set", "path": "timeout", "value": 61}, ["c"])
    text = mutation("text", {"op": "set", "path": "timeout", "value": "x"}, ["c"])
    repo.commit({"s.examples.json": {"mutations": [slow, text]}})
    more = {"generated": True, "mutations": [{**slow, "id": "copy"}]}
    assert repo.changes({"s.more.examples.json": more}) == []
    marked = {"s.examples.json": {"generated": True, "mutations": [slow, text]}}
    [found] = repo.changes(marked)
    assert (found["kind"], found["file"], found["line"]) == ("new-excuse", "s.examples.json", 2)
    assert "now holds 2 written cases: slow@good" in found["message"]
    repo.commit(marked)
    assert repo.changes({"s.more.examples.json": None}) == []


def test_a_check_that_is_removed_made_advisory_or_renamed(repo):
    def with_check(*more):
        return {"s.checks.json": schema_suite(checks=[*schema_suite()["checks"], *more])}

    named = check("named", rule("present", "name"))
    repo.commit(with_check(named))
    [removed], [advisory] = repo.changes(with_check()), repo.changes(with_check({**named, "stage": "advisory"}))
    assert summary([removed, advisory]) == [("dropped-evidence", "warning")] * 2
    assert (removed["check"], advisory["check"]) == ("named", "named")
    assert repo.changes(with_check(check("has-name", rule("present", "name")))) == []


def with_key(**keys):
    return {"checks": [{**schema_suite()["checks"][0], **keys}]}


@pytest.mark.parametrize(
    ("excuse", "words"),
    [
        (with_key(xfail="Later."), "new `xfail`"),
        (with_key(tolerance={"misses": 0.2}), "`tolerance` for misses"),
        ({"known_bad": [example("nameless", {}, targets=["c"], xfail="Later.")]}, "nameless has a new `xfail`"),
        ({"waivers": [{"finding": "dead-path", "reason": "Known."}]}, "waiver excuses dead-path: Known."),
        ({"expected": {"verdicts": {"c": "trusted"}}}, "`expected`"),
    ],
)
def test_an_excuse_is_new_only_once(repo, excuse, words):
    [found] = repo.changes({"s.checks.json": schema_suite(**excuse)})
    assert summary([found]) == [("new-excuse", "note")]
    assert words in found["message"]
    repo.commit()
    assert repo.changes({"s.checks.json": schema_suite(**excuse, author="Someone")}) == []


def test_only_a_higher_tolerance_is_a_new_excuse(repo):
    repo.commit({"s.checks.json": schema_suite(**with_key(tolerance={"misses": 0.2}))})
    for misses, number in ((0.1, 0), (0.3, 1)):
        assert len(repo.changes({"s.checks.json": schema_suite(**with_key(tolerance={"misses": misses}))})) == number


def test_a_baseline_entry_is_a_new_excuse(repo):
    bad = [*schema_suite()["known_bad"], example("negative", {"name": "n", "timeout": -1}, targets=["c"])]
    repo.commit({"s.checks.json": schema_suite(known_bad=bad)})
    assert repo.command("baseline").code == 0
    found = repo.changes()
    assert {(each["kind"], each["file"]) for each in found} == {("new-excuse", "checks-baseline.jsonl")}
    assert any("missed negative" in each["message"] for each in found)
    repo.commit()
    assert repo.changes({"s.checks.json": schema_suite(known_bad=bad, author="Someone")}) == []


def test_a_waiver_excuses_a_change_and_is_not_unused_once_that_is_merged(repo):
    waiver = {"finding": "loosened", "path": "timeout", "reason": "Units are allowed now."}
    found = repo.changes({**LOOSER, "s.checks.json": schema_suite(waivers=[waiver])}, "--fail-on=warning")
    assert (summary(found), repo.last.code) == ([("new-excuse", "note")], 0)
    repo.commit()
    assert repo.entries()[0]["findings"] == []


def test_suggest_turns_the_warnings_into_notes_and_keeps_earlier_witnesses(repo):
    for schema, file in ((with_timeout(type="number", maximum=30), "changes"), (with_timeout(maximum=40), "changes-2")):
        assert {each["severity"] for each in repo.changes({"s.schema.json": schema})} >= {"warning"}
        ran = repo.command("suggest", "--since=main")
        assert ran.code == 0
        assert repo.read(f"s.{file}.examples.json")["generated"] is True
        assert {each["severity"] for each in repo.changes()} == {"note"}
        assert "Wrote nothing" in repo.command("suggest", "--since=main").text
        repo.commit()


def test_suggest_replaces_only_what_it_wrote(repo):
    repo.put(
        {**LOOSER, "mine.examples.json": {"target_template_ref": "s", "known_good": [example("a", {"name": "a"})]}}
    )
    arguments = ["suggest", "s.checks.json", "--since=main", "--force", "-o"]
    assert [repo.command(*arguments, "s.new.examples.yaml").code for _ in range(2)] == [0, 0]
    assert summary(repo.changes(None, "--fail-on=warning")) == [("loosened", "note")]
    assert repo.last.code == 0
    assert "would be lost" in repo.command(*arguments, "mine.examples.json").text


def test_for_each(pytester):
    repo = Repository(pytester)
    family = {
        "for_each": "schemas/{name}.json",
        "checks": [check("c", rule("json_schema", schema="schemas/{name}.json"))],
        "known_good": [{"file": "good/{name}/*.json", "provenance": "synthetic"}],
        "known_bad": [{"file": "bad/{name}/*.json", "provenance": "synthetic", "targets": ["c"]}],
    }

    def match(name, schema):
        files = {"schemas/NAME.json": schema, "good/NAME/1.json": {"name": name}, "bad/NAME/1.json": {"other": name}}
        return {file.replace("NAME", name): schema and content for file, content in files.items()}

    gone = {"required": ["name"], "description": "Unlike the others."}
    repo.commit({"s.checks.json": family, **match("a", SCHEMA), **match("b", SCHEMA), **match("c", gone)})
    repo.put({**match("a", LOOSER["s.schema.json"]), **match("b", None), **match("c", None)})
    a, renamed = repo.entries(match("d", with_timeout(maximum=9)))
    assert [(each["kind"], each["file"]) for each in changes_of(a)] == [
        ("dropped-evidence", "s.checks.json"),
        ("loosened", "schemas/a.json"),
    ]
    assert "s.checks.json::c was removed" in changes_of(a)[0]["message"]
    assert renamed["since"]["renamed_from"] == "s.checks.json::b"
    assert summary(changes_of(renamed)) == [("tightened", "warning")]
    assert repo.command("suggest", "s.checks.json", "--since=main").code == 0
    assert [summary(changes_of(each))[-1][1] for each in repo.entries()] == ["note", "note"]
    repo.entries({"schemas/untested.json": {"type": "string"}})
    assert "of 3 suites: 2 changed, 1 not compared." in repo.last.text


def test_the_markdown_report_leads_with_what_changed(repo):
    schema = {**SCHEMA, "properties": {**SCHEMA["properties"], "<b>@you": {"type": "string"}}}
    repo.changes({"s.schema.json": schema}, "--report=report.md")
    text = (repo.path / "report.md").read_text("utf-8")
    assert text.split("\n\n")[1] == "### What changed"
    assert text.count("warning tightened") == 1
    assert text.index("warning tightened") < text.index("| Check |")
    assert "<b>" not in text
    assert "@you" not in text


def test_pytest_fails_the_item_of_findings_and_is_partial_without_it(repo):
    repo.put(LOOSER)
    session = repo.pytest("--checks-since=main", "--checks-fail-on=warning")
    assert session.having("failed") == ["suite[findings]"]
    assert "`timeout` now accepts strings" in session.messages["suite[findings]"]
    repo.pytest("--checks-since=main", "-k", "not findings")
    assert repo.report["suites"][0]["status"] == "partial"


def test_the_report_is_the_same_under_xdist(repo):
    python = suite(checks=[check(spec=rule("python", callable="code.py:ok"))])
    repo.commit({"p.checks.json": python, "code.py": "def ok(doc):\n    return len(doc.get('title', '')) > 0\n"})
    repo.put({**LOOSER, "code.py": "def ok(doc):\n    return 0 < len(doc.get('title', '')) < 9\n"})
    for name, options in (("one", []), ("two", ["-n2"])):
        assert repo.spawn("--checks-since=main", f"--checks-report={name}.json", *options).code == 0
    repo.command("validate", "--since=main", "--report=three.json")
    [report] = {(repo.path / f"{name}.json").read_bytes() for name in ("one", "two", "three")}
    assert [summary(changes_of(each))[0][0] for each in json.loads(report)["suites"]] == ["tightened", "loosened"]


def test_a_new_excuse_cannot_be_waived(repo):
    waivers = [{"finding": kind, "reason": "Hush."} for kind in ("loosened", "new-excuse")]
    [entry] = repo.entries({**LOOSER, "s.checks.json": schema_suite(waivers=waivers)})
    assert entry["status"] == "invalid"


def test_a_second_baseline_entry_for_an_equal_document_is_a_new_excuse(repo):
    def record(*names):
        missed = [example(name, {"name": "x"}, targets=["c"]) for name in names]
        repo.put({"s.checks.json": schema_suite(known_bad=missed)})
        repo.command("baseline")

    record("one")
    repo.commit()
    record("one", "two")
    assert summary(repo.changes()) == [("new-excuse", "note")] * 2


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
