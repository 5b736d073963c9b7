"""Print pip constraints that hold each dependency, in the extras too, at the lower bound in pyproject.toml."""

import re
from pathlib import Path

import tomli

# These extras hold our own tools, which users never install. Only they may go without a bound.
TOOLS = ("test", "lint", "benchmark")
BOUNDED = re.compile(r"(?P<name>[\w.-]+)(?:\[.*\])?>=(?P<version>[\d.]+)")


def pins(project):
    groups = {"dependencies": project["dependencies"], **project["optional-dependencies"]}
    for group, requirements in groups.items():
        for requirement in requirements:
            if bound := BOUNDED.fullmatch(requirement):
                yield f"{bound['name']}=={bound['version']}"
            elif group not in TOOLS:
                raise SystemExit(f"pyproject.toml: write {requirement!r} as NAME>=VERSION, so that it can be tested")


if __name__ == "__main__":
    settings = tomli.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))
    print(*sorted(set(pins(settings["project"]))), sep="\n")
