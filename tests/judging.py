"""A suite with one rubric item, and recorded answers for it."""

import json

from support import example

from pytest_checks_of_checks._base.values import digest

RUBRIC = "The reply is polite."
DOCUMENTS = {
    "case-g1": "Thanks!",
    "case-g2": {"text": "Please, café"},
    "case-b1": "=cmd|rude",
    "case-b2": 'rude,\n"twice"',
}


def rubric_suite(documents=DOCUMENTS, **more):
    return {
        "author": "Drafter",
        "checks": [{"id": "c", "why": "w", "rubric_item": RUBRIC, **more}],
        "known_good": [example(name, value) for name, value in documents.items() if "-g" in name],
        "known_bad": [example(name, value, targets=["c"]) for name, value in documents.items() if "-b" in name],
    }


def answers(judge, model=None, *, wrong=(), only=tuple(DOCUMENTS)):
    return [
        {
            "check": "c",
            "case": name,
            "judge": judge,
            "kind": "model" if model else "person",
            "answer": "pass" if ("-g" in name) != (name in wrong) else "fail",
            "digest": digest({"rubric_item": RUBRIC, "document": DOCUMENTS[name]}),
            **({"model": model} if model else {}),
        }
        for name in only
    ]


def record(project, lines):
    project.write("s.judgments.jsonl", "".join(json.dumps(line) + "\n" for line in lines))


def recorded(project):
    file = project.path / "s.judgments.jsonl"
    return {line["case"]: line["answer"] for line in project.lines(file)} if file.exists() else {}


RIGHT = {line["case"]: line["answer"] for line in answers("anyone")}
