import pytest
from support import check, kinds, rule

from pytest_checks_of_checks import load_suite

CHECKS = [check("c", rule("pattern_absent", "$", pattern="BAD"))]
CSV = 'id,label,the reply\na,good,"Fine, café"\nb,bad,"BAD\nreply"\n'


def cases(project, *entries):
    path = project.write("s.checks.json", {"checks": CHECKS, "known_good": list(entries)})
    return {case.id: case.document for case in load_suite(path)._evaluation.suite.cases}


def test_globs_match_dotfiles_and_text_is_kept_exactly(project):
    project.write("d/.rc.json", {"a": 1})
    project.write("d/deep/b.yml", "on: push")
    project.write("d/c.md", b"x \r\n\r\n")
    assert cases(project, {"file": "d/**"}) == {
        "d/.rc.json": {"a": 1},
        "d/c.md": "x \r\n\r\n",
        "d/deep/b.yml": {"on": "push"},
    }


def test_rows(project):
    project.write("a.jsonl", '{"n": 7, "out": "[1]"}\n\n{"n": 8, "out": "[2]"}\n')
    project.write("a.toml", "[[runs]]\nn = 1")
    assert cases(project, {"file": "a.jsonl", "example_from": "out", "parse": "json"}) == {
        "a.jsonl:1": [1],
        "a.jsonl:2": [2],
    }
    assert cases(
        project, {"file": "a.jsonl", "where": {"path": "n", "in": [8]}, "id_from": "n", "example_from": "out"}
    ) == {"8": "[2]"}
    assert cases(project, {"file": "a.toml", "rows": "runs"}) == {"a.toml:1": {"n": 1}}


@pytest.mark.parametrize(
    "data",
    [
        CSV.encode(),
        CSV.encode("cp1252"),
        'id, label, the reply\na, good, "Fine, café"\nb, bad, "BAD\nreply"\n'.encode(),
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        'id\tlabel\tthe reply\na\tgood\tFine, café\nb\tbad\t"BAD\nreply"\n'.encode("utf-16"),
        'sep=;\nid;label;the reply\na;good;Fine, café\nb;bad;"BAD\nreply"\n'.encode(),
        'Replies, May;;\n;;\n ID ;Label;The_Reply\n\na;good;Fine, café\n;;\nb;bad;"BAD\nreply"'.encode(),
        ("A title\n\n" + CSV).encode(),
    ],
)
def test_tables_as_spreadsheets_save_them(project, data):
    project.write("t.csv", data)
    assert cases(project, {"file": "t.csv", "example_from": "the reply"}) == {
        "t.csv:1": "Fine, café",
        "t.csv:2": "BAD\nreply",
    }
    assert [list(row.values())[:2] for row in cases(project, {"file": "t.csv"}).values()] == [
        ["a", "good"],
        ["b", "bad"],
    ]


@pytest.mark.parametrize(
    ("data", "entry", "message"),
    [
        (CSV, {"file": "*.tsv"}, "no file matches"),
        (CSV, {"where": {"path": "label", "equals": "ok"}}, 'the values there are "good", "bad"'),
        (CSV, {"example_from": "lable"}, 'Did you mean "label"?'),
        (CSV, {"example_from": "label", "parse": "json"}, "t.csv:2: this is not valid JSON"),
        (CSV + "a,good,x\n", {"id_from": "id"}, 't.csv:5: duplicate example id "a"'),
        (CSV + "c,good,x,y\n", {}, "t.csv:5: this row has 4 cells"),
        (CSV + 'c,good,"open\nd,good,x\n', {}, "t.csv:5: this is not valid CSV"),
        ("id,label\n", {}, "gives no example"),
    ],
)
def test_errors(project, data, entry, message):
    project.write("t.csv", data)
    assert message in project.errors({"checks": CHECKS, "known_good": [{"file": "t.csv", **entry}]})


def test_a_row_with_a_nearly_right_label_is_not_dropped_in_silence(project):
    project.write("t.csv", CSV + "c,Good ,x\n")
    entry = {"file": "t.csv", "where": {"path": "label", "equals": "good"}}
    assert "skipped-rows" in kinds(project.validate({"checks": CHECKS, "known_good": [entry]}))


def test_a_row_that_neither_list_takes_is_a_warning(project):
    project.write("t.csv", CSV + "c,bda,x\n")
    good, bad = ([{"file": "t.csv", "where": {"path": "label", "equals": label}}] for label in ("good", "bad"))
    findings = project.validate({"checks": CHECKS, "known_good": good, "known_bad": bad})["findings"]
    assert [each["line"] for each in findings if each["kind"] == "skipped-rows"] == [5]


@pytest.mark.parametrize("data", ["id,reply\n1,BAD\n2,a,b,c\n3,a,b,c\n", 'id,reply\n1,"BAD\n2,ok\n'])
def test_data_rows_are_never_taken_for_a_title(project, data):
    project.write("t.csv", data)
    assert "t.csv:" in project.errors({"checks": CHECKS, "known_good": [{"file": "t.csv"}]})


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        ("a\nx\ny, z\nv, w\n", [{"a": "x"}, {"a": "y, z"}, {"a": "v, w"}]),
        ("a,b,,\n1,2,x,\n", [{"a": "1", "b": "2", "column 3": "x"}]),
        ('a\nx\n\n""\n', [{"a": "x"}, {"a": ""}]),
    ],
)
def test_no_cell_is_lost(project, data, rows):
    project.write("t.csv", data)
    assert list(cases(project, {"file": "t.csv"}).values()) == rows


def test_a_glob_loses_no_file_in_silence(project):
    project.write("real/a.txt", "a")
    project.write("d/b.txt", "b")
    (project.path / "d/linked").symlink_to("../real")
    (project.path / "d/loop").symlink_to(".")
    assert list(cases(project, {"file": "d/**/*.txt"})) == ["d/b.txt", "d/linked/a.txt"]
    (project.path / "d/broken.txt").symlink_to("absent")
    project.write("d/none.jsonl", "")
    errors = project.errors({"checks": CHECKS, "known_good": [{"file": "d/*"}]})
    assert [line.partition(":")[0] for line in errors.splitlines()] == ["d/broken.txt", "d/none.jsonl"]
