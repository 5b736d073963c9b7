from support import ROOT

TESTS = """
import contextlib, multiprocessing, subprocess, sys
import pytest

def start():
    subprocess.run([sys.executable, "-c", "open('started', 'w')"])

@pytest.fixture(scope="module")
def server():
    try:
        start()
    except BaseException:
        raise RuntimeError("no server") from None

def test_direct():
    start()

@pytest.mark.parametrize("turn", [1, 2])
def test_in_a_fixture(server, turn):
    pass

def test_that_catches_the_skip():
    with contextlib.suppress(BaseException):
        start()
    assert False

def test_multiprocessing():
    multiprocessing.get_context("spawn").Process(target=open, args=("started", "w")).start()

def test_that_passes():
    pass

def test_that_fails():
    assert False
"""


def test_only_the_tests_that_start_a_process_are_skipped(project):
    project.write("conftest.py", (ROOT / "tests/no_subprocess.py").read_text("utf-8"))
    project.write("test_some.py", TESTS)
    assert "1 failed, 1 passed, 5 skipped in" in project.spawn("--no-subprocess").out
    assert not (project.path / "started").exists()
