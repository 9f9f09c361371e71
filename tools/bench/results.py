"""A benchmark's findings, and how they are timed."""

import gc
import importlib
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    maps: Path | None = None
    """A folder with Moving AI files. Without it, maps are generated."""
    repeats: int = 3
    quick: bool = False
    """Small sizes, to see that everything runs. The figures then mean little."""


@dataclass
class Finding:
    """One figure, with a sample for each repeat. None was taken if a peer is missing."""

    work: str
    unit: str
    samples: list[float] = field(default_factory=list)
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""

    @property
    def value(self) -> float | None:
        return statistics.median(self.samples) if self.samples else None

    @property
    def met(self) -> bool | None:
        if self.value is None or (self.at_least is None and self.at_most is None):
            return None
        is_enough = self.at_least is None or self.value >= self.at_least
        return is_enough and (self.at_most is None or self.value <= self.at_most)


class WrongAnswer(AssertionError):
    """A contestant was quick, but not right."""


def check(holds: object, what: str) -> None:
    if not holds:
        raise WrongAnswer(what)


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """CPU seconds of this process, and the result."""
    gc.collect(1)  # a full collection would take longer than much of the work
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def peer(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def missing(name: str) -> str:
    return f"{name} is not installed; it comes with entworld[bench]"
