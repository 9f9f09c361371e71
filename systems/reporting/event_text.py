"""The text of events: a sentence for each kind, and each system's part of a run's summary."""

import difflib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...ecs import Event, World
from ...ecs.definitions import define

_VERY_ALIKE = 0.85
Report = Callable[[World], dict[str, Any]]


@dataclass
class Wording:
    template: str
    by_nobody: str | None = None
    is_told: bool = True


def wording(kind: str, template: str, by_nobody: str | None = None, *, told: bool = True) -> Wording:
    """Declare the sentence for a kind of event, such as "{who} opens {what}". If not `told`, logs leave it out."""
    return define(Wording(template, by_nobody, told), "wording", kind)


def reports(function: Report) -> Report:
    """Declare a function whose result is merged into the summary of a run."""
    return define(function, "report")


def sentence(world: World, event: Event) -> str | None:
    """An event in words, or None for one that is too frequent to tell."""
    wordings = world.registry["wording"]
    if name := wordings.try_qualify(event.kind):
        template: str = (event.who is None and wordings[name].by_nobody) or wordings[name].template
        if "what" in event.details and "{what}" not in template:
            template += " ({what})"
        with suppress(KeyError):  # a user's own event of the same kind
            words = template.format(who=event.who, **event.details)
            return words if wordings[name].is_told else None
    details = [f"{key}={value}" for key, value in event.details.items()]
    return " ".join([*([event.who] if event.who else []), event.kind.replace("_", " "), *details])


def summary(world: World) -> dict[str, Any]:
    """The state of a run as plain data."""
    result = {"ticks": world.tick, "finished": world.finished, "seed": world.seed, "hash": world.hash()}
    for report in world.registry["report"]:
        result |= report(world)
    return result


def likely_misspelling(world: World, kind: str) -> str | None:
    """The known kind of event that this unknown one is very like. Users may emit any kind, so it proves nothing."""
    known = world.registry["wording"].names()
    return None if kind in known else next(iter(difflib.get_close_matches(kind, known, 1, _VERY_ALIKE)), None)
