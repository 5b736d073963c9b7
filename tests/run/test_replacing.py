"""No command writes over a file that a run reads, and no earlier report outlives a run."""

import pytest
from python_checks import python
from support import check, example, mutation, rule, suite

GENERATED = {"generated": True, "mutations": [mutation("old", {"op": "clear", "path": "title"})]}


@pytest.fixture
def files(project):
    """A suite that reads files in every way, with what each holds."""
    spec = python(project, "def f(d): return 'title' in d and bool(open('words.json').read())")["checks"][0]["rule"]
    checks = [check("has-title", rule("json_schema", schema="card.json#")), check("own", spec)]
    project.write("s.checks.json", suite(checks=checks, known_good=[{"file": "good/*"}]))
    contents = {
        "card.json": {"$ref": "parts/title.json"},
        "parts/title.json": {"required": ["title"]},
        "good/one.json": {"title": "T"},
        "words.json": ["a"],
        "other/notes.md": "# Notes",
        "other/o.checks.json": suite(known_good=[{"file": "*.md"}]),
        "unnamed.json": suite(),
    }
    return {name: project.write(name, content).read_bytes() for name, content in contents.items()}


READ = ["card.json", "parts/title.json", "good/one.json", "words.json", "other/notes.md", "unnamed.json"]


@pytest.mark.parametrize("name", READ)
def test_a_report_never_replaces_a_file_that_is_read(project, files, name):
    ran = project.command("validate", "s.checks.json", f"--report={name}")
    assert ran.code == 2
    assert "can't write the report" in ran.err
    assert project.pytest("s.checks.json", f"--checks-report={name}").code == 4
    assert (project.path / name).read_bytes() == files[name]


def test_nor_through_a_link(project, files):
    (project.path / "link.json").symlink_to("card.json")
    assert project.command("validate", "s.checks.json", "--report=link.json").code == 2
    assert (project.path / "card.json").read_bytes() == files["card.json"]


def test_nor_when_the_suite_has_an_error(project, files):
    content = project.read("s.checks.json")
    project.write("s.checks.json", {"checks": content["checks"], "known_god": content["known_good"]})
    assert project.command("validate", "s.checks.json", "--report=good/one.json").code == 2
    assert (project.path / "good/one.json").read_bytes() == files["good/one.json"]


@pytest.mark.parametrize("name", [name for name in READ if name.endswith(".json")])
def test_suggest_never_replaces_a_file_that_is_read(project, files, name):
    assert project.command("suggest", "s.checks.json", "-o", name, "--force").code == 2
    assert (project.path / name).read_bytes() == files[name]


@pytest.mark.parametrize(
    "content",
    [
        {"mutations": GENERATED["mutations"]},
        {**GENERATED, "known_bad": [example("real", {})]},
        '{"generated": true, "mutations": [',
    ],
    ids=["a person's mutations", "an example added by hand", "a syntax error"],
)
def test_suggest_never_replaces_a_persons_set(project, content):
    project.write("s.checks.json", suite())
    before = project.write("s.examples.json", content).read_bytes()
    ran = project.command("suggest", "s.checks.json", "-o", "s.examples.json", "--force")
    assert "would be lost" in ran.err
    assert (project.path / "s.examples.json").read_bytes() == before


def test_suggest_replaces_a_generated_set(project):
    project.write("s.checks.json", suite())
    project.write("s.examples.json", GENERATED)
    assert project.command("suggest", "s.checks.json", "-o", "s.examples.json", "--force").code == 0
    assert project.read("s.examples.json")["mutations"][0]["id"] != "old"


BREAKAGES = {
    "conftest": ("conftest.py", "import nothing_of_the_kind", ()),
    "checks_paths": ("pytest.ini", "[pytest]\nchecks_paths = nowhere", ()),
    "second report": ("empty", "", ("--checks-report=second.txt",)),
    "unknown option": ("empty", "", ("--no-such-option",)),
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_an_earlier_report_does_not_outlive_a_run_that_ends_early(project, breakage):
    reports = ["--checks-report=r.md", "--checks-report=r.html"]
    project.write("s.checks.json", suite())
    assert project.pytest(*reports).code == 0
    name, content, options = BREAKAGES[breakage]
    project.write(name, content)
    assert project.pytest(*reports, *options).code == 4
    assert [*project.path.glob("r.*"), *project.path.glob("report.json")] == []


def test_nor_does_the_one_in_the_cache(project):
    project.write("s.checks.json", suite())
    arguments = ("-p", "pytest_checks_of_checks.plugin", "--checks-of-checks")
    project.pytester.runpytest_inprocess(*arguments)
    [report] = project.path.glob(".pytest_cache/**/report.json")
    project.write("conftest.py", "import nothing_of_the_kind")
    project.pytester.runpytest_inprocess(*arguments)
    assert not report.exists()


@pytest.mark.parametrize("arguments", [["--report=second.txt"], ["nowhere"]])
def test_nor_one_of_validate(project, arguments):
    assert project.validate(suite())["passed"]
    assert project.command("validate", "--report=report.json", *arguments).code == 2
    assert not (project.path / "report.json").exists()


@pytest.mark.parametrize("rerun", [(), ("-p", "pytest_rerunfailures", "--reruns=1")], ids=["plain", "rerun"])
def test_a_check_that_kills_its_worker_once_is_not_trusted(project, rerun):
    body = (
        "def f(d):\n if not IS_SECOND and not os.path.exists('once'):\n  open('once', 'w'); os.kill(os.getpid(), 9)\n"
    )
    project.write("s.checks.json", python(project, body + " return 'a' in d"))
    assert project.spawn("--checks-report=report.json", "-p", "xdist.plugin", "-n2", *rerun).code == 1
    [entry] = project.report["suites"]
    assert not project.report["passed"]
    assert entry["checks"] == {}
    assert "c" in entry["not_run"]


def test_an_item_that_errors_in_setup_leaves_the_report_partial(project):
    project.write("s.checks.json", suite())
    project.write("conftest.py", "def pytest_runtest_setup(item):\n assert item.name != 'suite[findings]'")
    assert project.pytest().code == 1
    assert project.report["suites"][0]["not_run"] == ["suite[findings]"]


@pytest.mark.parametrize(
    ("broken", "name"),
    [("s.checks.json", "card.json"), ("s.checks.json", "good/one.json"), ("card.json", "parts/title.json")],
)
def test_a_report_replaces_nothing_while_a_syntax_error_hides_what_is_read(project, files, broken, name):
    project.write(broken, (project.path / broken).read_text() + "[")
    ran = project.command("validate", "s.checks.json", f"--report={name}")
    assert (ran.code, "can't write the report" in ran.err) == (2, True)
    assert project.pytest("s.checks.json", f"--checks-report={name}").code == 4
    assert (project.path / name).read_bytes() == files[name]
