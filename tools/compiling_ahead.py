"""In a first run, a second core compiles the kernels that come last in a tick. They arrive through the disk cache."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..ecs.jit.kernels import CompileWatch
from .parallel.executor import cores

_LAST_IN_A_TICK = "movement", "pathfinding", "going_round", "avoidance"
# With one cluster and nobody walking, it needs none of the kernels that the run itself compiles first.
_AT_REST = {"map": {"size": [1, 1]}, "entities": {"ent": {"is": "walker", "at": [0, 0], "Foresight": {}}}}


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """It starts once a kernel of the tile world has to be compiled in the block, and ends with the block."""
    helpers: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if cores() > 1 and not getattr(sys, "frozen", False):
            nothing = subprocess.DEVNULL  # whatever goes wrong there, the run meets and reports by itself
            command = [sys.executable, "-P", "-m", __name__]
            helpers.append(subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing))

    try:
        with CompileWatch(start, within="entworld.systems.terrain"):
            yield
    finally:
        for helper in helpers:
            helper.kill()
            helper.wait()


def _compile() -> None:
    from ..content import load

    world = load(_AT_REST)
    for name in _LAST_IN_A_TICK:
        world.registry["system"][f"base:{name}"](world)


if __name__ == "__main__":
    _compile()
