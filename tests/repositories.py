"""A small repository of schemas, with one suite for them all."""

DRAFT = "https://json-schema.org/draft/2020-12/schema"
SUITE = "all.checks.json"


def schema_of(key):
    return {"$schema": DRAFT, "type": "object", "required": [key], "properties": {key: {"type": "integer"}}}


def family(good="good/{name}/*.json", bad="bad/{name}/*.json", pattern="schemas/{name}.json", **more):
    return {
        "for_each": pattern,
        "checks": [{"id": "schema", "why": "It fits {name}.", "rule": {"rule": "json_schema", "schema": pattern}}],
        "known_good": [{"file": good, "provenance": "synthetic"}],
        "known_bad": [{"file": bad, "provenance": "synthetic", "targets": ["schema"]}],
        **more,
    }


def write_repository(project, names=("a", "b"), **more):
    for name in names:
        project.write(f"schemas/{name}.json", schema_of(name))
        project.write(f"good/{name}/one.json", {name: 1})
        project.write(f"bad/{name}/empty.json", {})
    project.write(SUITE, family(**more))


def by_name(project):
    return {entry.get("name"): entry for entry in project.report["suites"]}
