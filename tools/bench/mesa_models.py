"""The standard models in Mesa, written in the manner of its own examples. Each function returns a `step`."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

Step = Callable[[], int]
"""Advances the model, and returns how many moved house, or how many animals there are."""


def schelling(seed: int, side: int, each: int, radius: int = 2, wanted: int = 8) -> Step:
    mesa, space = import_module("mesa"), import_module("mesa.discrete_space")
    model = mesa.Model(seed=seed)
    grid = space.OrthogonalMooreGrid((side, side), capacity=1, random=model.random)

    class Person(space.CellAgent):  # type: ignore[name-defined,misc]
        cell: Any

        def step(self) -> None:
            alike = 0
            for other in self.cell.get_neighborhood(radius=radius).agents:
                alike += other.group == self.group
            if alike < wanted:
                self.cell = grid.select_random_empty_cell()
                model.moved += 1

    for number in range(2 * each):
        person = Person(model)
        person.group, person.cell = number < each, grid.select_random_empty_cell()

    def step() -> int:
        model.moved = 0
        model.agents.shuffle_do("step")
        return int(model.moved)

    return step


def wolf_sheep(seed: int, side: int, sheep: int, wolves: int) -> Step:
    mesa, space = import_module("mesa"), import_module("mesa.discrete_space")
    model = mesa.Model(seed=seed)
    dice, grid = model.random, space.OrthogonalMooreGrid((side, side), torus=True, random=model.random)
    regrowing: dict[int, list[Any]] = {}

    class Grass(space.FixedAgent):  # type: ignore[name-defined,misc]
        def be_bare(self, steps: int) -> None:
            self.is_grown = False
            regrowing.setdefault(model.clock + steps, []).append(self)

    class Animal(space.CellAgent):  # type: ignore[name-defined,misc]
        def __init__(self, cell: Any, energy: float) -> None:
            super().__init__(model)
            self.cell, self.energy = cell, energy

        def step(self) -> None:
            self.cell = self.cell.neighborhood.select_random_cell()
            self.energy -= 1
            self.feed()
            if self.energy < 0:
                self.remove()
            elif dice.random() < self.breeds:
                self.energy /= 2
                type(self)(self.cell, self.energy)

    class Sheep(Animal):
        breeds = 0.4

        def feed(self) -> None:
            grass = next(each for each in self.cell.agents if isinstance(each, Grass))
            if grass.is_grown:
                self.energy += 5
                grass.be_bare(10)

    class Wolf(Animal):
        breeds = 0.2

        def feed(self) -> None:
            if prey := [each for each in self.cell.agents if isinstance(each, Sheep)]:
                self.energy += 13
                dice.choice(prey).remove()

    model.clock = 0
    for cell in grid.all_cells:
        grass = Grass(model)
        grass.cell, grass.is_grown = cell, True
        if dice.random() < 0.5:
            grass.be_bare(dice.randint(1, 10))
    for kind, count, most in ((Sheep, sheep, 10), (Wolf, wolves, 26)):
        for _ in range(count):
            kind(grid.all_cells.select_random_cell(), dice.uniform(1, most))

    def step() -> int:
        model.clock += 1
        for grass in regrowing.pop(model.clock, ()):
            grass.is_grown = True
        for kind in (Sheep, Wolf):
            model.agents_by_type[kind].shuffle_do("step")
        return len(model.agents) - side * side

    return step
