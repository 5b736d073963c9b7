import pytest

from pytest_checks_of_checks._documents.globs import match_files


@pytest.fixture
def tree(project):
    for name in ["d/a.txt", "d/.b.txt", "d/.DS_Store", "d/e/c.txt", "d/{x}.md", "d/!y.md", "store/s.txt"]:
        project.write(name, "x")
    for name, target in {"d/out": "../store", "d/loop": ".", "d/e/up": "..", "d/same": "e"}.items():
        (project.path / name).symlink_to(target)
    return project.path


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("d/*.txt", ["d/.b.txt", "d/a.txt"]),
        ("./d/[a].t?t", ["./d/a.txt"]),
        ("d\\e\\*", ["d/e/c.txt"]),
        ("d/e/../a*", ["d/e/../a.txt"]),
        ("d/**/*.txt", ["d/.b.txt", "d/a.txt", "d/e/c.txt", "d/out/s.txt"]),
        ("d/**/out/*", ["d/out/s.txt"]),
        ("d/*/s.txt", ["d/out/s.txt"]),
        ("d/{x}*", ["d/{x}.md"]),
        ("d/!*", ["d/!y.md"]),
        ("d/*Store", []),
        ("d/A*", []),
        ("absent/**", []),
        ("d/a.txt/*", []),
        ("d", []),
        ("", []),
    ],
)
def test_what_a_glob_matches(tree, pattern, names):
    assert match_files(tree, pattern) == names


def test_an_absolute_glob(tree):
    assert match_files(tree / "d", f"{tree}/store/*") == [f"{tree}/store/s.txt"]
