"""Two stand-ins for model judges. They are heuristics, so they ignore the rubric item's wording."""

import re

ACTIONS = {"check", "choose", "contact", "enter", "remove", "retry", "sign", "try"}


def by_vocabulary(rubric_item, document):
    """The message uses one of the verbs that our instructions use."""
    return bool(ACTIONS & set(re.findall(r"[a-z]+", document["message"].lower())))


def by_structure(rubric_item, document):
    """After saying what happened, the message goes on to a sentence that isn't about us or the error."""
    sentences = re.split(r"(?<=[.!?]) ", document["message"])
    return any(not re.match(r"(We|Error|Sorry|It|The)\b", sentence) for sentence in sentences[1:])
