"""What a repository of many schemas or suites costs, as ratios in one run: python benchmarks/repositories.py"""

import json
import sys
import tempfile
from pathlib import Path

from measuring import COMMAND, PLUGIN, PYTEST, compare, cost

LAYOUTS = {
    "a folder for each schema": ("src/schemas/json/{}.json", "src/test/{}/a.json", "src/negative_test/{}/b.json"),
    "flat names": ("schemas/{}.v1.schema.json", "schemas/examples/a.{}.json", "schemas/examples/invalid/b.{}.json"),
}


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
    return folder


def schema(number):
    """Each differs from the others, so that nothing is compiled only once."""
    properties = {
        "name": {"type": "string", "pattern": f"^[a-z]{{1,{number + 9}}}$"},
        "size": {"type": "integer", "minimum": 0, "maximum": number + 9},
        "mode": {"enum": ["fast", "safe", f"mode-{number}"]},
        "tags": {"type": "array", "items": {"$ref": "#/$defs/tag"}, "uniqueItems": True},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "required": ["name", "size"],
        "additionalProperties": False,
        "properties": properties,
        "$defs": {"tag": {"type": "string", "minLength": 1}},
    }


def repository(folder, layout, count):
    files = {"pytest.ini": "[pytest]\n"}
    for number in range(count):
        good = {"name": "tool", "size": number, "mode": "fast", "tags": ["a", "b"]}
        contents = (schema(number), good, {**good, "size": -1})
        files.update({name.format(f"tool-{number}x"): each for name, each in zip(layout, contents, strict=True)})
    return written(folder, files)


def show(what, figure, target):
    print(f"{what:<76}{figure:>7.1f}  {target}", flush=True)


def schemas(root):
    empty = written(root / "empty", {"pytest.ini": "[pytest]\n", "test_empty.py": "def test(): pass"})
    for index, (name, layout) in enumerate(LAYOUTS.items()):
        folder = repository(root / f"schemas-{index}", layout, 400)
        rounds = []
        for _ in range(5):
            (folder / "schemas.checks.yaml").unlink(missing_ok=True)
            rounds.append([cost(PYTEST, empty), cost([*COMMAND, "init"], folder), cost([*COMMAND, "validate"], folder)])
        base, init, validate = (sorted(each.cpu for each in own)[2] for own in zip(*rounds, strict=True))
        cost([*COMMAND, "validate", "--fail-on=warning", "--report=report.json"], folder)
        assert len(json.loads((folder / "report.json").read_text())["suites"]) == 400
        show(f"400 schemas, 800 files, {name}: `init` / empty pytest, CPU", init / base, "at most 10")
        show(f"400 schemas, 800 files, {name}: `validate` / empty pytest, CPU", validate / base, "at most 10")


def discovery(root):
    suite = {
        "checks": [{"id": "c", "why": "w", "rule": {"rule": "present", "path": "a"}}],
        "known_good": [{"id": "g", "example": {"a": 1}}],
        "known_bad": [{"id": "b", "example": {}, "targets": ["c"]}],
    }
    command = [*PYTEST, *PLUGIN, "--checks-of-checks", "--collect-only"]
    for index, place in enumerate(["checks/s{}.checks.json", "s{}.checks.json", "checks/s{}/s.checks.json"]):
        folders = []
        for count in (40, 400):
            files = {"pytest.ini": "[pytest]\ntestpaths = tests\n", "tests/test_empty.py": "def test(): pass"}
            files.update({place.format(number): suite for number in range(count)})
            folders.append(written(root / f"suites-{index}-{count}", files))
        few, many = compare(*((command, folder) for folder in folders), rounds=3)
        show(f"400 suites outside `testpaths` / 40, as {place.format('N')}, CPU", many.cpu / few.cpu, "at most 10")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (schemas, discovery):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(scratch))
