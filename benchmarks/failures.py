"""What a run prints and costs when much fails: python benchmarks/failures.py"""

import json
import subprocess
import tempfile
from pathlib import Path

from measuring import COMMAND, ENVIRONMENT, PLUGIN, PYTEST, compare


def example(name, value, **more):
    return {"id": name, "provenance": "synthetic", "example": value, **more}


def check(name):
    return {"id": name, "why": f"Readers need {name}.", "rule": {"rule": "present", "path": name}}


def failing_good(checks, examples):
    good = [example(f"g{at}", {f"f{field}": "" for field in range(checks)}) for at in range(examples)]
    names = [f"f{at}" for at in range(checks)]
    bad = [example("empty", {}, targets=names)]
    return {"s.checks.json": {"checks": [check(name) for name in names], "known_good": good, "known_bad": bad}}


def repository():
    """101 suites that kill nothing, 2 that miss a target, and 228 that are trusted."""
    bad = [[]] * 101 + [[example("b", {"f": 7}, targets=["f"])]] * 2 + [[example("b", {}, targets=["f"])]] * 228
    suite = {"checks": [check("f")], "known_good": [example("g", {"f": "x"})]}
    return {f"s{at:03}.checks.json": {**suite, "known_bad": each} for at, each in enumerate(bad)}


def lines(command, folder):
    done = subprocess.run(command, cwd=folder, env={**ENVIRONMENT, "COLUMNS": "80"}, capture_output=True)
    return done.stdout.count(b"\n")


def measure(title, files, folder):
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content, indent=1))
    (folder / "pytest.ini").write_text("[pytest]\n")
    pytest = [*PYTEST[:-1], *PLUGIN, "--checks-of-checks"]  # without -q
    commands = [pytest, [*pytest, "--checks-items=verdicts"], [*COMMAND, "validate"]]
    whole, verdicts, validate = compare(*((command, folder, 1) for command in commands), rounds=1)
    print(f"{title}: pytest prints {lines(pytest, folder)} lines, and validate {lines(commands[-1], folder)}.")
    print(
        f"  CPU time against validate's {validate.cpu:.1f} s: pytest {whole.cpu / validate.cpu:.1f} times, "
        f"and {verdicts.cpu / validate.cpu:.1f} with --checks-items=verdicts"
    )


if __name__ == "__main__":
    for title, files in {"20 checks that each fail 200": failing_good(20, 200), "331 suites": repository()}.items():
        with tempfile.TemporaryDirectory() as folder:
            measure(title, files, Path(folder))
