"""A Markdown linter, and a broken copy of it that the examples must expose."""

import re


def heading_levels(text, step=1):
    """Headings go down one level at a time, so that screen readers get a true outline."""
    level, in_code = 0, False
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith("```"):
            in_code = not in_code
        elif not in_code and (heading := re.match(r"(#+) ", line)):
            if len(heading[1]) > level + step:
                yield f"line {number}: a level {len(heading[1])} heading follows level {level}"
            level = len(heading[1])


def allows_one_skip(text):
    return heading_levels(text, step=2)
