"""`--since`: how the earlier version is found in the repository."""

import json

import pytest
from history import LOOSER, SCHEMA, schema_repository, schema_suite, summary, with_timeout
from support import check, rule, suite


@pytest.fixture
def repo(pytester):
    return schema_repository(pytester)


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
