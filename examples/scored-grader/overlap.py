"""A grader that compares an answer with a reference, word by word."""

import re

FILLERS = {"a", "an", "the", "of", "in", "on", "is", "it", "to", "and"}


def words(text):
    return set(re.findall(r"\w+", text.casefold())) - FILLERS


def recall(answer, reference):
    """An answer has the words of the reference."""
    if not isinstance(answer, str) or not isinstance(reference, str) or not words(reference):
        return {"score": 0, "reason": "there is nothing to compare"}
    lacking = words(reference) - words(answer)
    return {"score": 1 - len(lacking) / len(words(reference)), "reason": f"it lacks {', '.join(sorted(lacking))}"}
