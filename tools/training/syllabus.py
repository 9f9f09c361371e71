"""The fields that a training plays on, and their turns."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES
from ...components.battle.zones import ZoneGraph
from ...content.loading.scenario import Scenario
from ...ecs.randomness import stream_seed
from ..arena import Venue, load_battle, without_commanders
from ..parallel.recipe import Recipe
from .generated_fields import generated_scenario

GENERATED = "generated"
"""In place of a scenario: an endless supply of generated ones."""
_GENERATED_AT_ONCE = 13
_VISITS = 14  # to a generated field before a new one takes its slot; loading one costs nearly as much as one
_GENERATED_EXAMS, _GENERATED_A_LESSON = 6, 3
_DEFAULT_SEED = 1


def _is_generated(recipe: Recipe) -> bool:
    return isinstance(recipe.scenario, str) and recipe.scenario == GENERATED and not Path(GENERATED).exists()


class Turn(NamedTuple):
    slot: int
    side: int
    field: int
    """Its number for `Syllabus.venue`."""
    is_new: bool
    """Whether the field has just taken the place of another."""


class Syllabus:
    """Each given field has a slot, and generated ones pass through several more. Slots and sides take turns."""

    def __init__(self, recipes: Sequence[Recipe], *, may_generate: bool = True) -> None:
        generating = [recipe for recipe in recipes if may_generate and _is_generated(recipe)]
        loaded = [without_commanders(recipe) for recipe in recipes if not (generating and _is_generated(recipe))]
        self._given = [recipe for recipe, _ in loaded]
        self._generating = generating[0] if generating else None
        self._token = uuid.uuid4().hex
        self.battles = [world.resource(Battle) for _, world in loaded]
        """Of the given fields."""
        self.graphs = [battle.graph for battle in self.battles]
        self.name = loaded[0][1].resource(Scenario).name if loaded else GENERATED
        self.seed = loaded[0][1].seed if loaded else _DEFAULT_SEED if recipes[0].seed is None else recipes[0].seed
        self.slots = len(loaded) + _GENERATED_AT_ONCE * self.generates

    @property
    def generates(self) -> bool:
        return self._generating is not None

    def turn(self, number: int) -> Turn:
        visit, slot = divmod(number, self.slots)
        age = 0 if slot < len(self._given) else visit + slot * _VISITS // self.slots  # so not all change at once
        changes, stay = divmod(age, _VISITS)
        return Turn(slot, (visit + slot) % len(SIDES), slot + self.slots * changes, changes > 0 and stay == 0)

    def fields_to_solve(self, lesson: int) -> list[int]:
        first = len(self._given) + _GENERATED_A_LESSON * lesson
        return [*range(len(self._given)), *range(first, first + _GENERATED_A_LESSON * self.generates)]

    def exams(self) -> list[int]:
        """The fields of the tests. Those that are generated are never trained on."""
        return [*range(len(self._given)), *range(-_GENERATED_EXAMS * self.generates, 0)]

    def graph_of(self, field: int) -> ZoneGraph:
        if field in range(len(self._given)):
            return self.graphs[field]
        return load_battle(self.venue(field, 1).recipe).resource(Battle).graph

    def venue(self, field: int, size: int) -> Venue:
        if self._generating and field not in range(len(self._given)):
            recipe = replace(self._generating, scenario=_scenario(stream_seed(self.seed, f"field {field}")))
        else:
            recipe = self._given[field]
        return Venue(recipe, size, f"{self._token} {field} {size}", kept=self.slots + _GENERATED_EXAMS * self.generates)


_scenario = lru_cache(maxsize=4 * _GENERATED_AT_ONCE)(generated_scenario)
