"""Ents that learn, as PettingZoo agents and as arrays, beside POGEMA on the same map with the same random actions."""

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ...ecs.fields import Array
from .grounds import Ground, scattered, with_trips
from .results import Finding, Settings, check, peer, timed

VIEW = 5
ACTIONS = ("stand", "north", "south", "west", "east")
"""In POGEMA's order."""
INTERPRETER = "POGEMA_PYTHON"


def _rate(step: Callable[[Any], tuple[Any, ...]], actions: list[Any]) -> float:
    """As for the peer, the first step is left out."""
    step(actions[0])
    seconds, steps = timed(lambda: sum(len(step(each)[0]) for each in actions[1:]))
    return steps / seconds


def _pogema(ground: Ground, actions: Array) -> float | None:
    if not (python := os.environ.get(INTERPRETER)):
        return None
    starts, goals = np.array(ground.trips)[..., ::-1].transpose(1, 0, 2).tolist()
    work = {"walls": (1 - ground.is_open).tolist(), "starts": starts, "goals": goals, "view": VIEW}
    command = [python, "-I", str(Path(__file__).with_name("pogema_peer.py"))]
    done = subprocess.run(
        command, input=json.dumps(work | {"actions": actions.tolist()}), capture_output=True, text=True
    )
    check(done.returncode == 0, f"POGEMA failed: {done.stderr[-400:]}")
    seconds, steps = json.loads(done.stdout)
    return float(steps / seconds)


def run(settings: Settings) -> list[Finding]:
    side, count, steps = (16, 16, 5) if settings.quick else (64, 1024, 100)
    if not (peer("gymnasium") and peer("pettingzoo")):
        return [Finding("Learners", "agent-steps a second", note="entworld[rl] is not installed")]
    from ..rl import EntsArrayEnv, EntsEnv

    dice = np.random.default_rng(0)
    ground = with_trips("scattered", scattered(side, dice), count)
    bots = {f"bot{n}": {"is": "walker", "at": at, "do": [{"go_to": to}]} for n, (at, to) in enumerate(ground.trips)}
    options: dict[str, Any] = {"view": VIEW, "actions": ACTIONS, "until": (), "ticks": steps + 2}
    zoo, arrays = (form(ground.scenario(bots), **options) for form in (EntsEnv, EntsArrayEnv))
    titles = f"{count:,} learners, PettingZoo", f"{count:,} learners, arrays"
    rates = [Finding(title, "agent-steps a second") for title in (*titles, "The same in POGEMA")]
    ratios = [Finding(title, "times POGEMA", at_least=target) for title, target in zip(titles, (1, 5))]
    for seed in range(settings.repeats):
        actions = dice.integers(len(ACTIONS), size=(steps + 1, count))
        zoo.reset(seed=seed), arrays.reset(seed=seed)
        ours = (
            _rate(zoo.step, [dict(zip(zoo.possible_agents, row)) for row in actions.tolist()]),
            _rate(arrays.step, list(actions)),
        )
        check(zoo.world.hash() == arrays.world.hash(), "the two forms ran differently")
        theirs = _pogema(ground, actions)
        for rate, ratio, value in zip(rates, ratios, ours):
            rate.samples.append(value)
            ratio.samples += [value / theirs] if theirs else []
        rates[-1].samples += [theirs] if theirs else []
    for each in (rates[-1], *ratios):
        each.note = "" if each.samples else f"POGEMA is not installed; set {INTERPRETER} to a Python that has it"
    return [*rates, *ratios]
