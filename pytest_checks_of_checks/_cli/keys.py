"""Reading a person's choices: single keys at a terminal, and lines from a pipe."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping


class Keyboard:
    def __init__(self, words: Mapping[str, str]) -> None:
        """`words` gives the key that each word stands for, such as "p" for "pass". No other key is a choice."""
        self.is_terminal = sys.stdin.isatty()
        self._words = words
        self._choices = set(words.values())
        self._keys = self._pressed() if self.is_terminal else self._piped()

    def any_key(self) -> str | None:
        """None once the input has ended, or after Ctrl-C."""
        try:
            return next(self._keys, None)
        except (EOFError, KeyboardInterrupt):
            return None

    def choice(self) -> str | None:
        """The next key that is one of the choices."""
        while True:
            key = self.any_key()
            if key is None or key in self._choices:
                return key

    def _pressed(self) -> Iterator[str]:
        import click

        # A special key comes whole, so no letter in its code is a choice: Down ends in "P" on Windows.
        while key := click.getchar():
            yield key.lower()

    def _piped(self) -> Iterator[str]:
        for line in sys.stdin:
            word = line.strip().lower()
            if word in self._words:
                yield self._words[word]
            elif set(word) <= self._choices:  # the letters of any other word must not each count as a key
                yield from word
