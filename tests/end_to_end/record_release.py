"""Have a released version write the files in released/: PYTHONPATH=/ITS/SOURCE python record_release.py"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from surface import surface

RELEASED = Path(__file__).parent / "released"
INPUTS = ["order.schema.json", "order.json", "replies.checks.yaml", "replies.examples.yaml", "judges.py"]
COMMANDS = [
    "draft --schema=order.schema.json --good order.json --output=order.checks.yaml",
    "suggest order.checks.yaml --output=order.suggested.examples.yaml",
    "suggest replies.checks.yaml --output=replies.suggested.examples.json",
    "judge replies.checks.yaml --judge=fixture-model-a --python=judges.py:by_verb",
    "judge replies.checks.yaml --judge=fixture-model-b --python=judges.py:by_sentences",
    "review replies.checks.yaml --reviewer=fixture-model-c --verdict=accept --finding=Fixture.",
    "validate --pressure --report=released-report.json",
]


def run(folder, *arguments):
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def node_ids(folder):
    plugins = ["-p", "pytest_checks_of_checks.plugin", "-p", "no:cacheprovider"]
    listing = run(folder, "pytest", *plugins, "--checks-pressure", "--collect-only", "-q")
    return [line for line in listing.splitlines() if "::" in line]


def record(folder):
    (folder / ".git").mkdir()
    (folder / "pytest.ini").write_text("[pytest]\n")
    for name in INPUTS:
        (folder / name).write_bytes((RELEASED / f"{name}.stored").read_bytes())
    for command in COMMANDS:
        run(folder, "pytest_checks_of_checks", *command.split())
    (folder / "node-ids.json").write_text(json.dumps(node_ids(folder), indent=1) + "\n")
    (folder / "surface.json").write_text(json.dumps(surface(), indent=1) + "\n")
    for file in folder.iterdir():
        if file.is_file():
            (RELEASED / f"{file.name}.stored").write_bytes(file.read_bytes())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
