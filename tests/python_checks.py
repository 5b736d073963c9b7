"""Suites whose one check is a Python function."""

from support import rule, suite_of

GOOD, BAD = [{"a": 1}], [{"b": 1}]
PRELUDE = "import os, random, subprocess, sys, time, pytest\n"
PRELUDE += "IS_SECOND = sys.argv == ['-c'] and os.getsid(0) == os.getpid()\n"


def python(project, body, good=GOOD, bad=BAD, more=None, **options):
    project.write("mine.py", PRELUDE + body)
    return suite_of(rule("python", callable="mine.py:f", **options), good, bad, **more or {})
