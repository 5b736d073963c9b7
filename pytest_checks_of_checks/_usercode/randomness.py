"""Python's and numpy's global generators: seeded for one call, watched, and put back as they were."""

from __future__ import annotations

import contextlib
import importlib
import pickle
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any


@dataclass
class Generators:
    #: Known once the call is over.
    were_used: bool = False


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[Generators]:
    """Fixed seeds keep a report the same on every run."""
    generators = Generators()
    with _seeded_python(seed, generators), _seeded_numpy(seed, generators):
        yield generators


@contextlib.contextmanager
def _seeded_python(seed: int, generators: Generators) -> Iterator[None]:
    outside = random.getstate()
    random.seed(seed)
    before = random.getstate()
    try:
        yield
    finally:
        generators.were_used |= random.getstate() != before
        random.setstate(outside)


@contextlib.contextmanager
def _seeded_numpy(seed: int, generators: Generators) -> Iterator[None]:
    # numpy loads `numpy.random` on first use, which would be too late to seed it.
    if "numpy" not in sys.modules:
        yield
        generators.were_used |= "numpy.random" in sys.modules  # the call itself has imported it
        return
    generator = importlib.import_module("numpy.random")
    outside = generator.get_state(legacy=False)
    generator.seed(seed)
    before = _numpy_state(generator)
    try:
        yield
    finally:
        generators.were_used |= _numpy_state(generator) != before
        generator.set_state(outside)


def _numpy_state(generator: Any) -> bytes:
    return pickle.dumps(generator.get_state(legacy=False))
