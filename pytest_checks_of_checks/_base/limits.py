"""The sizes past which we refuse, so that time and memory stay linear below them."""

import sys

FILE_BYTES = 64 * 1024 * 1024
SUITE_BYTES = 1024 * 1024 * 1024
DEPTH = 200
#: Rules nested no deeper fit in Python's own recursion limit, which we then leave alone.
SHALLOW = 30
CELLS = 5_000_000
CASE_ITEMS = 250_000
PATTERN_SECONDS = 1.0
PATTERN_SIZE = 100_000
SCHEMA_APPLICATIONS = 100_000
TIMEOUTS_PER_CHECK = 3

TOO_LARGE = "is larger than the limit of 64 MB"
TOO_DEEP = f"is nested deeper than the limit of {DEPTH} levels"


def make_room_for_depth() -> None:
    """Rules and documents may each nest DEPTH levels, at a few frames a level."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 15 * DEPTH))
