"""Takes ents through a crowd of any size, one after another, by Push and Swap (Luna and Bekris, 2011).

An ent pushes those in its way towards the nearest free tile. Where it cannot, the two go to a junction and change
places, and all who made room for that retrace their steps. So those who are at home end at home.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from ...ecs import Entity

Step = tuple[Entity, int, int]
"""Which ent, from which tile, to which."""


class RanOut(Exception):
    pass


@dataclass(slots=True)
class Budget:
    """Counts the tiles that searches look at, so that the same work stops at the same place on any machine."""

    left: int

    def spend(self, amount: int = 1) -> None:
        self.left -= amount
        if self.left < 0:
            raise RanOut


class Board:
    """The crowd as it will stand after `steps`. `beside` must leave out the tiles of those who cannot move."""

    def __init__(
        self,
        beside: Callable[[int], list[int]],
        occupant: Callable[[int], Entity],
        is_at_home: Callable[[Entity], bool],
        budget: Budget,
    ) -> None:
        self.steps: list[Step] = []
        self._beside, self._first_occupant, self._was_at_home, self._budget = beside, occupant, is_at_home, budget
        self._occupants: dict[int, Entity] = {}
        self._tiles: dict[Entity, int] = {}
        self._is_settled: dict[Entity, bool] = {}

    def on(self, tile: int) -> Entity:
        """Or 0."""
        if tile not in self._occupants:
            self._occupants[tile] = self._first_occupant(tile)
        return self._occupants[tile]

    def tile_of(self, entity: Entity, at_first: int) -> int:
        return self._tiles.get(entity, at_first)

    def lead(self, path: list[int]) -> bool:
        """Take the ent on the first tile to the last, where nobody `stays`. If that fails, nothing has changed."""
        done, settled, leader, is_through = len(self.steps), dict(self._is_settled), self.on(path[0]), False
        try:
            self._is_settled[leader] = True
            passed = [(self.on(tile), tile) for tile in path[1:] if self.stays(self.on(tile))]
            is_through = all(map(self._advance, path, path[1:])) and all(
                self._tiles[entity] == home or self._advance(self._tiles[entity], home) for entity, home in passed[::-1]
            )
        finally:
            if not is_through:
                self._take_back(done)
                self._is_settled = settled
        return is_through

    def stays(self, entity: Entity) -> bool:
        if entity not in self._is_settled:
            self._is_settled[entity] = bool(entity) and self._was_at_home(entity)
        return self._is_settled[entity]

    def _advance(self, here: int, onward: int) -> bool:
        if self._push(onward, (here,), spares_the_settled=True):
            self._step(here, onward)
            return True
        return self._swap(here, onward)

    def _step(self, start: int, end: int) -> None:
        self._budget.spend()
        self.steps.append((self.on(start), start, end))
        self._shift(start, end)

    def _shift(self, start: int, end: int) -> None:
        entity = self._occupants[start]
        self._occupants[start], self._occupants[end], self._tiles[entity] = 0, entity, end

    def _take_back(self, kept: int) -> None:
        while len(self.steps) > kept:
            _, start, end = self.steps.pop()
            self._shift(end, start)

    def _outwards(
        self, starts: Collection[int], may_enter: Callable[[int], bool], came_from: dict[int, int]
    ) -> Iterator[int]:
        came_from.update({tile: tile for tile in starts})
        queue = deque(starts)
        while queue:
            self._budget.spend()
            yield (tile := queue.popleft())
            for beside in self._beside(tile):
                if beside not in came_from and may_enter(beside):
                    came_from[beside] = tile
                    queue.append(beside)

    def _push(self, tile: int, barred: Collection[int], *, spares_the_settled: bool = False) -> bool:
        """Empty a tile, by moving up all who stand between it and the nearest free one."""

        def may_enter(other: int) -> bool:
            return other not in barred and not (spares_the_settled and self.stays(self.on(other)))

        came_from: dict[int, int] = {}
        for hole in self._outwards((tile,), may_enter, came_from) if may_enter(tile) else ():
            if not self.on(hole):
                way = way_back(came_from, hole)
                for end, start in pairwise(way):
                    self._step(start, end)
                return True
        return False

    def _swap(self, one: int, other: int) -> bool:
        done, came_from = len(self.steps), dict[int, int]()
        for junction in self._outwards((one, other), lambda _: True, came_from):
            if len(self._beside(junction)) < 3:
                continue
            way = way_back(came_from, junction)[::-1]
            way.insert(0, one + other - way[0])
            if self._bring_pair(way) and (sides := self._clear_two(junction, way[-2])):
                preparation, behind, (left, right) = self.steps[done:], way[-2], sides
                exchange = (junction, left), (behind, junction), (junction, right), (left, junction), (junction, behind)
                for start, end in (
                    *exchange,
                    (right, junction),
                    *((end, start) for _, start, end in preparation[::-1]),
                ):
                    self._step(start, end)
                return True
            self._take_back(done)
        return False

    def _bring_pair(self, way: list[int]) -> bool:
        """From its first two tiles to its last two."""
        for back, front, onward in zip(way, way[1:], way[2:]):
            if not self._push(onward, (back, front)):
                return False
            self._step(front, onward)
            self._step(back, front)
        return True

    def _clear_two(self, junction: int, behind: int) -> tuple[int, int] | None:
        sides, done = [each for each in self._beside(junction) if each != behind], len(self.steps)
        for first in sorted(sides, key=lambda side: self.on(side) > 0):
            if self._push(first, (junction, behind)):
                others = [each for each in sides if each != first]
                for second in others:
                    if self._push(second, (junction, behind, first)):
                        return first, second
                for second in others:
                    if self._let_out(junction, behind, first, second):
                        return first, second
            self._take_back(done)
        return None

    def _let_out(self, junction: int, behind: int, free: int, full: int) -> bool:
        """The pair steps back, so that the one on a side with no room can leave by the side that has some."""
        done = len(self.steps)
        for back in self._beside(behind):
            if self._push(back, (junction, behind, free, full)):
                for start, end in (
                    (behind, back),
                    (junction, behind),
                    (full, junction),
                    (junction, free),
                    (behind, junction),
                    (back, behind),
                ):
                    self._step(start, end)
                if self._push(free, (junction, behind, full)):
                    return True
            self._take_back(done)
        return False


def way_back(came_from: dict[int, int], tile: int) -> list[int]:
    way = [tile]
    while came_from[way[-1]] != way[-1]:
        way.append(came_from[way[-1]])
    return way


def without_round_trips(steps: list[Step]) -> list[Step]:
    """An ent that comes back to a tile which nobody has needed meanwhile could have stayed."""
    while True:
        is_needed, own_steps, last_left = [True] * len(steps), dict[Entity, list[int]](), dict[int, int]()
        for index, (entity, start, end) in enumerate(steps):
            own = own_steps.setdefault(entity, [])
            own.append(index)
            left_at, last_left[start] = last_left.pop(end, None), index
            if left_at is not None and steps[left_at][0] == entity and is_needed[left_at]:
                while own and own[-1] >= left_at:
                    is_needed[own.pop()] = False
        if all(is_needed):
            return steps
        steps = [step for step, needed in zip(steps, is_needed) if needed]
