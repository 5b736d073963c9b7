"""Asking a person at the terminal, one key for each answer."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from .._base.values import Json
from .._documents.journal import add_records, remove_record
from .._judgment.questions import Judge, Question
from .console import Console

_ANSWER_KEYS = {"p": True, "y": True, "f": False, "n": False}
_STOP_KEYS = ("q", "", "\x03", "\x04")
_HELP = "[p]ass  [f]ail  [s]kip  [u]ndo  [q]uit"


@contextlib.contextmanager
def _keyboard() -> Iterator[Callable[[], str]]:
    if not sys.stdin.isatty():
        # Piped answers come a line each: the letters of "pass" must not each count as a key.
        words = {"pass": "p", "yes": "y", "fail": "f", "no": "n", "skip": "s", "undo": "u", "quit": "q"}
        lines = (line.strip().lower() for line in sys.stdin)
        keys = (key for line in lines for key in words.get(line, line if set(line) <= set("pyfnsuq") else "?"))
        yield lambda: next(keys, "")
    elif sys.platform == "win32":
        import msvcrt

        yield msvcrt.getwch
    else:
        import termios
        import tty

        terminal = sys.stdin.fileno()
        before = termios.tcgetattr(terminal)

        def read_key() -> str:
            key = os.read(terminal, 1)
            if key == b"\x1b":  # the End key arrives as ESC [ F, which is no "fail"
                termios.tcflush(terminal, termios.TCIFLUSH)
            return key.decode("latin-1")

        try:
            tty.setcbreak(terminal)
            yield read_key
        finally:
            termios.tcsetattr(terminal, termios.TCSADRAIN, before)


def ask_person(judge: Judge, questions: Sequence[Question], file: Path, console: Console) -> int:
    """How many were answered. Each answer is on disk before the next question is shown."""
    history: list[Json] = []  # for each question so far, its record; None where it was skipped
    with _keyboard() as read_key, contextlib.suppress(KeyboardInterrupt):
        while True:
            finished = len(history) == len(questions)
            if finished and not sys.stdin.isatty():
                break
            if finished:
                console.say("That was the last one. [u]ndo it, or press any other key to finish.", "bold")
            else:
                _show(questions[len(history)], len(history), len(questions), console)
            key = read_key().lower()
            while not finished and key not in (*_ANSWER_KEYS, *_STOP_KEYS, "s", "u"):
                key = read_key().lower()
            if key == "u":
                if history and (record := history.pop()):
                    remove_record(file, record)
            elif finished or key in _STOP_KEYS:
                break
            else:
                record = None if key == "s" else judge.record(questions[len(history)], _ANSWER_KEYS[key])
                if record:
                    add_records(file, [record])
                history.append(record)
                console.say(record["answer"] if record else "skipped")
    return sum(record is not None for record in history)


def _show(question: Question, done: int, total: int, console: Console) -> None:
    console.say()
    console.say(f"--- {done + 1} of {total} ".ljust(min(console.width, 80), "-"), "bold")
    for line in question.text.split("\n"):
        console.say(f"| {line.removesuffix(chr(13)).expandtabs(4)}")  # the bar keeps a document from posing as a prompt
    console.say(f"Rubric item: {question.check.rubric_item}", "bold")
    console.say(_HELP)
