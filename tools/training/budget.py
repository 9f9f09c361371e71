"""The time that a piece of work may take, and how it tells of its progress."""

import math
import time
from collections.abc import Callable

Report = Callable[[str, float, str], None]
"""Takes the name of a stage, the share of it that is done, and a remark."""


def silent(stage: str, done: float, remark: str) -> None:
    """The `Report` that tells nobody."""


def part_of(report: Report, number: int, parts: int) -> Report:
    """The `Report` of one of several equal parts of a stage, numbered from 0."""
    return lambda stage, done, remark: report(stage, (number + done) / parts, f"part {number + 1} of {parts}: {remark}")


class Budget:
    def __init__(self, seconds: float = math.inf) -> None:
        self.seconds = seconds
        self._start = time.monotonic()

    @property
    def spent(self) -> float:
        return time.monotonic() - self._start

    @property
    def left(self) -> float:
        return max(self.seconds - self.spent, 0.0)

    def share(self, part: float) -> "Budget":
        """A budget, from now, of this part of what is left."""
        return Budget(self.left * part)
