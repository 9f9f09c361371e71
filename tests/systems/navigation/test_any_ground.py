"""Random buildings with grounds, links, doors and edits, against the referee's Dijkstra and a newly loaded map."""

import random
from itertools import pairwise

import numpy as np
import pytest
from buildings import building, open_ground
from referee import Plan
from stories import Story, ent, walker

from entworld.components import TileMap
from entworld.components.motion import FAR
from entworld.components.places import Goal
from entworld.systems.navigation.guides import remaining_from, search
from entworld.systems.navigation.navigator import navigator_of
from entworld.systems.navigation.views import Traits
from entworld.systems.pathfinding import find_path, search_path
from entworld.systems.perception.queries import sees_tile, tiles_in_view

LEGEND = {
    "~": {"tile": "floor", "ground": "water", "cost": 3},
    ",": {"tile": "floor", "ground": "grass", "cost": 1},
    "%": {"tile": "door", "closed": True},
    "=": {"tile": "door", "locked": True},
}
COSTS = {"man": {"~": 3}, "duck": {"~": 1, ",": 4}, "cat": {"~": None}}
MOVERS = {
    "man": {},
    "duck": {"Mover": {"costs": {"water": 1, "grass": 4}}},
    "cat": {"Mover": {"costs": {"water": "never"}}},
}


class Estate:
    """A random map as plain data, which can be edited, and loaded as it is now."""

    def __init__(self, seed, moves, make=building):
        self.dice, self.moves = random.Random(seed), moves
        floors, self.stairs = make(self.dice)
        swaps = {"+": "++%%=", ".": "." * 12 + ",~"}
        self.floors = [[[self.dice.choice(swaps.get(each, each)) for each in row] for row in rows] for rows in floors]
        self.fixed = {tuple(end) for ends in self.stairs for end in ends}
        for x, y, level in self.fixed:
            self.floors[level][y][x] = "."
        self.links = [
            {"from": self.reserve(), "to": self.reserve(), "ticks": ticks, "both_ways": ticks == 7}
            for ticks in (1, 2, 7, 30)
        ]

    def reserve(self):
        """A plain tile that no edit will touch."""
        plain = [tile for tile, symbol in self.plan().tiles.items() if symbol == "." and tile not in self.fixed]
        self.fixed.add(tile := self.dice.choice(plain))
        return tile

    def plan(self, mover="man", doors="%"):
        links = getattr(self, "links", ())
        return Plan(self.floors, self.stairs, "t=", COSTS[mover], self.moves, links, doors)

    def story(self, entities, mover="man"):
        keys = {"stairs": self.stairs, "links": self.links, "moves": self.moves, "legend": LEGEND}
        story = Story(*(["".join(row) for row in rows] for rows in self.floors), map=keys, entities=entities)
        self.inform(story, mover)
        return story

    def inform(self, story, mover="man"):
        story.plan = story.referee.plan = self.plan(mover)

    def edit(self, story, count, symbols="##..+%=~,"):
        tiles = [tile for tile, symbol in self.plan().tiles.items() if symbol != "t" and tile not in self.fixed]
        for x, y, level in self.dice.sample(tiles, count):
            self.floors[level][y][x] = self.dice.choice(symbols)
            story.world.apply(set_tile={"at": (x, y, level), "to": self.floors[level][y][x]})
        story.world.step()


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("make", [building, open_ground])
@pytest.mark.parametrize("seed", range(3))
def test_each_movers_paths_are_shortest_through_edits(seed, make, moves):
    estate = Estate(seed, moves, make)
    story = estate.story({name: walker(estate.reserve(), **keys) for name, keys in MOVERS.items()})
    found = 0
    for mover in [*MOVERS, *MOVERS]:
        plan = estate.plan(mover)
        start = estate.dice.choice(estate.links)["from"]
        distances = plan.distances(start)
        for goal in estate.dice.sample(sorted(plan.tiles), 25):
            paths = [find_path(story.world, start, goal, mover, exact=exact) for exact in (False, True)]
            rough = [search_path(story.world, start, goal).path] if mover == "man" else []
            assert {path is not None for path in paths + rough} == {goal in distances}
            if goal in distances:
                found += 1
                assert [plan.check_path(path, start, goal) for path in paths] == pytest.approx([distances[goal]] * 2)
                for path in rough:
                    estate.plan(doors="").check_path(path, start, goal)
        estate.edit(story, 15)
    assert found


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("mover", MOVERS)
@pytest.mark.parametrize("seed", range(4))
def test_a_lone_mover_takes_the_time_of_its_shortest_route(seed, mover, moves):
    estate = Estate(seed, moves)
    estate.floors = [[["+" if each == "%" else each for each in row] for row in rows] for rows in estate.floors]
    start = max((estate.reserve() for _ in range(4)), key=lambda tile: len(estate.plan(mover).distances(tile)))
    story = estate.story({"a": walker(start, **MOVERS[mover])}).step()
    estate.edit(story, 30, "#..+=~,")
    estate.inform(story, mover)
    distances = story.plan.distances(start)
    goal = max(distances, key=distances.get)
    story.world.apply(order={"who": "a", "do": [{"go_to": goal}]})
    track = [tuple(tile) for tile in story.step().finish(2000).track("a")]
    walked = sum(story.plan.steps(one)[other] for one, other in pairwise(track) if one != other)
    assert track[-1] == goal
    assert walked == pytest.approx(distances[goal], rel=0.001)
    assert story.world.tick - 2 == pytest.approx(walked, abs=1)


def seen_by(story, name):
    tilemap, entity = story.world.resource(TileMap), story.world.named(name)
    floor = [tile for tile, symbol in story.plan.tiles.items() if symbol != "#"]
    listed = {tilemap.position_of(tile) for tile in tiles_in_view(story.world, entity)} & set(floor)
    assert listed == {tile for tile in floor if sees_tile(story.world, entity, tilemap.tile_at(*tile))}
    return listed


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("seed", range(4))
def test_after_edits_ents_see_what_they_would_in_a_map_drawn_that_way(seed, moves):
    estate = Estate(seed, moves, lambda dice: building(dice, floors=2, across=3, down=2, room=3))
    eyes = {str(n): ent(estate.reserve(), Sight={"radius": 5 * (n % 3 == 0)}) for n in range(9)}
    story = estate.story(eyes)
    for _ in range(5):
        estate.edit(story, 14, "###...+%")
        estate.inform(story)
        fresh = estate.story(eyes)
        assert [seen_by(story, name) for name in eyes] == [seen_by(fresh, name) for name in eyes]


@pytest.mark.parametrize("make", [building, open_ground])
@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("seed", range(4))
def test_a_guide_gives_the_same_costs_however_far_its_search_has_got(seed, moves, make):
    world = Estate(seed, moves, make).story({}).world
    navigator, dice = navigator_of(world), random.Random(seed)
    view, tiles = navigator.views.true_view(Traits()), navigator.layout.members.tolist()
    for goal in dice.sample(tiles, 3):
        asked = [tile for start in dice.sample(range(len(tiles)), 6) for tile in tiles[start : start + 60]]
        guide = navigator.scratch_guide(view, np.array([goal], np.int32), Goal())
        by_and_by = [remaining_from(navigator.navigation, guide, tile) for tile in asked]
        search(navigator.navigation, guide, 0, FAR, False)
        assert by_and_by == [remaining_from(navigator.navigation, guide, tile) for tile in asked]
