"""The glue in docs/graders.md: with each real library where it is installed, and always with a stand-in."""

import importlib.util
import re

import pytest
from support import ROOT

FILES = re.findall(
    r'```\w+(?: title="|\n# )(libraries/[\w.]+)"?\n((?s:.*?))```', (ROOT / "docs/graders.md").read_text("utf-8")
)
#: Each has the shape of the real thing, as far as the glue can see it.
STAND_INS = {
    "pydantic_evals": {
        "evaluators": """
            from dataclasses import dataclass

            @dataclass
            class EvaluationReason:
                value: object
                reason: object = None

            @dataclass
            class Contains:
                value: str

                def evaluate(self, ctx):
                    return EvaluationReason(True) if self.value in ctx.output else EvaluationReason(False, "absent")
        """
    },
    "inspect_ai": {
        "scorer": """
            from dataclasses import dataclass

            @dataclass
            class Score:
                value: object
                explanation: object = None

            class Target:
                def __init__(self, target):
                    self.target = [target]

            def f1():
                async def score(state, target):
                    given, wanted = set(state.output.completion.split()), set(target.target[0].split())
                    return Score(2 * len(given & wanted) / (len(given) + len(wanted)))

                return score
        """
    },
    "deepeval": {
        "test_case": """
            class LLMTestCase:
                def __init__(self, *, input, actual_output, expected_output):
                    self.actual_output, self.expected_output = actual_output, expected_output
        """,
        "metrics": """
            class ExactMatchMetric:
                def measure(self, test_case, _show_indicator=True):
                    return float(test_case.actual_output == test_case.expected_output)
        """,
        "scorer": """
            class Scorer:
                @classmethod
                def quasi_exact_match_score(cls, target, prediction):
                    return int(target.lower() == prediction.lower())
        """,
    },
}
SEPARATING = {"pydantic_evals": [0, 1], "inspect_ai": [0.5, 1], "deepeval": [0, 1]}


@pytest.mark.parametrize("library", STAND_INS)
@pytest.mark.parametrize("which", ["real", "stand-in"])
def test_the_documented_glue(project, monkeypatch, library, which):
    monkeypatch.setenv("DEEPEVAL_TELEMETRY_OPT_OUT", "1")
    monkeypatch.setenv("DEEPEVAL_UPDATE_WARNING_OPT_IN", "0")
    if which == "stand-in":
        for module, code in {"__init__": "", **STAND_INS[library]}.items():
            project.write(f"{library}/{module}.py", code)
    elif importlib.util.find_spec(library) is None:
        pytest.skip(f"{library} is not installed")
    for name, body in FILES:
        if library in name or "answers" in name:
            project.write(name, body)
    ran = project.spawn("--checks-report=report.json", "libraries")
    assert ran.code == 0, ran.text
    [entry] = project.report["suites"]
    assert entry["checks"]["correct"]["scores"]["separating"] == SEPARATING[library]
    assert {(each["verdict"], len(each["killed"])) for each in entry["checks"].values()} == {("trusted", 2)}
