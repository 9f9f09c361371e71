"""Users' own rules: the examples of Schelling's model and of wolves and sheep, beside the same models in Mesa."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

from ... import content
from ...components import Position
from ...ecs import World
from ...ecs.schema.nodes import Place
from . import mesa_models
from .mesa_models import Step
from .results import Finding, Settings, check, missing, peer, timed

EXAMPLES = Path(content.__file__).parent / "examples"
MOST_APART = 0.25
"""The dice differ, so this is how far the two runs' totals may be from each other."""


def _ours(example: str, count: Callable[[World], int], seed: int, **params: int) -> Step:
    world = content.load(EXAMPLES / f"{example}.yaml", seed=seed, trust=True, set=params)

    def step() -> int:
        world.step()
        return count(world)

    return step


def _moved(world: World) -> int:
    return int(world.resource(world.registry["resource"].find("Taste", Place("bench"))).moved)


def _animals(world: World) -> int:
    return world.count(Position)


def _run(step: Step, steps: int) -> tuple[float, int]:
    return timed(lambda: sum(step() for _ in range(steps)))


def run(settings: Settings) -> list[Finding]:
    side = 20 if settings.quick else 100
    models = (
        ("Schelling", "schelling", 20, _moved, {"side": side, "each": 2 * side**2 // 5}),
        ("Wolf-sheep", "wolf_sheep", 100, _animals, {"side": side, "sheep": side**2 // 10, "wolves": side**2 // 20}),
    )
    findings = []
    for title, name, steps, count, params in models:
        for form, example, target in (("in a plain loop", name, 1), ("with arrays", f"{name}_arrays", 20)):
            seconds, to_mesa = (
                Finding(f"{title} {form}", "ms"),
                Finding(f"{title} {form}", "times Mesa", at_least=target),
            )
            _run(_ours(example, count, 0, **params), 3)  # loads the kernels
            for seed in range(settings.repeats):
                theirs = partial(getattr(mesa_models, name), seed, **params)
                before = _run(theirs(), steps) if peer("mesa") else None
                taken, total = _run(_ours(example, count, seed, **params), steps)
                seconds.samples.append(1000 * taken)
                if before is None:
                    to_mesa.note = missing("Mesa")
                    continue
                check(settings.quick or abs(total / before[1] - 1) < MOST_APART, f"{title} ran differently in Mesa")
                to_mesa.samples.append(mean((before[0], _run(theirs(), steps)[0])) / taken)
            findings += [seconds, to_mesa]
    return findings
