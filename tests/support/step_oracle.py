"""Holds each step to its stated result. It shares no code with the steps, and reads only what users can.

A step is wrapped as `{checked: {do: STEP, case: NUMBER}}`, and `step_results` has a rule for each kind.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from referee import Referee
from step_results import PLANNED, REASONS, RESULTS, has_a_plain_plan

from entworld.components import (
    Blueprint,
    Inventory,
    Item,
    Mover,
    Position,
    Terrain,
    TileMap,
    Usable,
)
from entworld.ecs import Identity, on_event
from entworld.ecs import field as declared
from entworld.systems.brain import Behaviour, Step, behaviour
from entworld.systems.perception import can_see

_ORACLES = {}


@behaviour
class Checked(Behaviour):
    """Tells the oracle at the very moment at which its step ends, and never fails itself."""

    do: Step
    case: int
    has_begun: bool = declared(default=False, internal=True)

    def start(self, me):
        self.has_begun = True
        _ORACLES[me.world].begin(me.name, self.case)
        return me.call(self.do)

    def achieved(self, me):
        if self.has_begun:
            _ORACLES[me.world].end(me.name, self.case, me.failure)
        return self.has_begun

    def stopped(self, me, why):
        _ORACLES[me.world].running[me.name][self.case].was_stopped = True


@on_event()
def tell_the_oracle(world, event):
    _ORACLES[world].hear(event)


PLUGIN = [Checked, tell_the_oracle]


@dataclass
class Run:
    """One step of one ent."""

    who: str
    kind: str
    arguments: dict
    began: int
    events: list = field(default_factory=list)
    track: list = field(default_factory=list)
    was_stopped: bool = False
    post: tuple = ()
    in_view: dict = field(default_factory=dict)

    def last(self, *kinds):
        return next((event for event in reversed(self.events) if event.kind in kinds), None)


class Oracle:
    """`cases` has each step as (kind, arguments), and `regions` the tiles of each named room and area."""

    def __init__(self, world, plan, cases, regions, scenario):
        self.world, self.plan, self.cases, self.regions = world, plan, cases, regions
        self.referee, self.running = Referee(plan), defaultdict(dict)
        self.ends, self.failures_with_a_plan = Counter(), []
        self.ever_shut, self.disturbed, self.ever_full = set(), set(), set()
        self.delivered, self.left_at, self.came_from, self.uses = {}, {}, {}, defaultdict(list)
        self.lineages, self.usables, self.blueprints = {}, {}, {}
        self.ever_taken, self.said_to_be_taken = set(), set()
        self.on_a_job, self.owners, self.claimants, self.sites = {}, {}, set(), {}
        self.look()
        self.things = Counter(self.kind_of(name) for name in self.places if name not in self.ents)
        self.ticks_with_edits = {each["tick"] for each in scenario["timeline"]}
        self.strangers = {name for name, each in scenario["entities"].items() if "knows" in each}
        self.short_sighted = {name for name, each in scenario["entities"].items() if "Sight" in each}
        self.has_screens = any("Opaque" in each for each in scenario["entities"].values())
        self.coned = {name for name, each in scenario["entities"].items() if "cone" in each.get("Sight", ())}
        self.cast, self.log = scenario["entities"], []
        self.ever_hidden = {name for name, place in self.places.items() if isinstance(place, str)}
        self.first_walls = {tile for tile in plan.tiles if plan.tiles[tile] == "#"}

    def __enter__(self):
        _ORACLES[self.world] = self
        return self

    def __exit__(self, *_):
        del _ORACLES[self.world]

    # The world as it is

    def look(self):
        """`places` has a tile, or the name of the holder, for everything."""
        world = self.world
        self.places = {}
        self.ents = {world.name_of(entity) for entity, _ in world.query(Mover)}
        for entity, x, y, floor in world.table(Position)[["entity", "x", "y", "floor"]].tolist():
            self.places[world.name_of(entity)] = x, y, floor
        for entity, inventory in world.query(Inventory):
            assert len(inventory.items) <= inventory.capacity
            if len(inventory.items) == inventory.capacity:
                self.ever_full.add(world.name_of(entity))
            for name in map(world.name_of, inventory.items):
                assert name not in self.places, f"{name} is in two places"
                self.places[name] = world.name_of(entity)
        assert self.places.keys() == set(world.names()), "something is nowhere"
        for name in self.places.keys() - self.lineages.keys():
            self.lineages[name] = [each.split(":")[-1] for each in world.get(world.named(name), Identity).lineage]
            self.usables[name] = world.try_get(world.named(name), Usable) or Usable()
            self.blueprints[name] = world.try_get(world.named(name), Blueprint)
            self.disturbed |= {name} if world.tick else set()
        self.usables |= {world.name_of(entity): each for entity, each in world.query(Usable)}  # a restore replaces them
        self.sites |= {name: place for name, place in self.places.items() if self.blueprints[name]}
        self.ever_shut |= self.shut_now()

    def shut_now(self, clearing=False):
        world, tilemap = self.world, self.world.resource(TileMap)
        floors, ys, xs = tilemap.by_floor(
            (tilemap.tiles["terrain"] == Terrain.WALL) | tilemap.tiles["locked"]
        ).nonzero()
        shut = set(zip(xs.tolist(), ys.tolist(), floors.tolist()))
        if clearing:
            floors, ys, xs = tilemap.by_floor(tilemap.tiles["fixed"]).nonzero()
            return shut | set(zip(xs.tolist(), ys.tolist(), floors.tolist()))
        return shut | {(at.x, at.y, at.floor) for _, item, at in world.query(Item, Position) if item.blocks}

    def kind_of(self, name):
        return self.lineages[name][0]

    def fits(self, name, word):
        return word is None or name == word or word in self.lineages[name]

    def matching(self, word):
        return [name for name in self.places if self.fits(name, word)]

    def held(self, who, word=None):
        return [name for name in self.matching(word) if self.places[name] == who]

    def tile_of(self, name):
        """None for what an ent holds."""
        while isinstance(place := self.places[name], str):
            if place in self.ents:
                return None
            name = place
        return place

    def tiles(self, goal):
        if not isinstance(goal, str):
            return {tuple(goal)}
        return (
            self.regions[goal]
            if goal in self.regions
            else {self.tile_of(goal)} - {None}
            if goal in self.places
            else set()
        )

    def round(self, tiles):
        """From where these are surely within reach."""
        return {each for tile in tiles for each in (tile, *self.sides(tile))}

    def at_most_round(self, tiles):
        """With the corners, which a crate may have cut off."""
        return {each for tile in tiles for each in (tile, *self.plan.beside(tile))}

    def sides(self, tile):
        return [each for each in self.plan.beside(tile) if each[0] == tile[0] or each[1] == tile[1]]

    def reachable(self, who, shut):
        reached = [self.places[who]]
        for tile in reached:
            onward = (each for each in self.sides(tile) if each in self.plan.tiles and each not in shut)
            reached += [each for each in onward if each not in reached]
        return set(reached)

    def free_hands(self, who):
        inventory = self.world.get(self.world.named(who), Inventory)
        return inventory.capacity - len(inventory.items)

    # What happens

    def step(self):
        events = self.world.step()
        assert self.said_to_be_taken <= self.ever_taken, "someone says no_work, and overlooks a job"
        if any(event.kind in _CHANGES for event in events) or self.world.tick in self.ticks_with_edits:
            self.look()
            now = Counter(self.kind_of(name) for name in self.places if name not in self.ents)
            assert now == +self.things, f"things are not conserved: {now} and not {self.things}"
        else:
            for name in self.ents:
                position = self.world.get(self.world.named(name), Position)
                self.places[name] = position.x, position.y, position.floor
        frame = {"tick": self.world.tick, "ents": {name: self.places[name] for name in self.ents}}
        self.referee.check(frame | {"events": [event.record() for event in events]})
        for name in self.ents:
            for run in self.running[name].values():
                run.track.append(self.places[name])
        return events

    def hear(self, event):
        if event.kind == "tile_changed" and event.details["tile"] == "door":  # a door is in no room
            door = {tuple(event.details["at"])}
            self.regions = {name: tiles - door if "room" in name else tiles for name, tiles in self.regions.items()}
        if event.kind in ("heard", "told", "hit", "died"):
            self.log.append(event)
        if event.kind == "hit":
            self._check_blow(event)
        if event.kind == "took_possession" and event.who in self.owners.values():
            self.claimants.add(event.who)
        if event.kind not in _CHANGES:
            return
        who, what = event.who, event.details.get("what")
        for run in self.running[who].values():
            run.events.append(event)
        if event.kind == "picked_up":
            self._check_respect(who, what)
            self.came_from[what] = self.places.get(what), what in self.places and self.tile_of(what)
        elif event.kind == "used":
            self._check_use(who, what)
        elif event.kind == "built":
            self._check_building(what)
        elif event.kind.startswith(("took_job", "job_")):
            self._check_job(event)
        elif event.kind == "removed" and who not in self.ents:
            self.things[self.kind_of(who)] -= 1
        if event.kind in ("put_down", "stowed", "dropped"):  # it may have been in a hand from the start
            self.disturbed.add(what)
        if event.kind in ("picked_up", "placed", "removed"):
            self.disturbed |= {what or who, *self.held(what or who)}
            for name in [what or who, *(self.held(who) if event.kind == "removed" else ())]:
                self.delivered.pop(name, None)
        self.look()
        if event.kind == "spawned":
            self.things[self.kind_of(who)] += 1

    def _check_respect(self, who, what):
        """Only a step that is after such a thing takes one that was delivered."""
        if what in self.delivered:
            runs = [run for run in self.running[who].values() if self.fits(what, run.arguments.get("what", "none"))]
            runs = [run for run in runs if run.kind != "deliver" or run.began > self.delivered[what]]
            is_planned = any(run.kind in PLANNED for run in self.running[who].values())
            is_sought = any(run.kind in ("fetch", "pick_up", "deliver") for run in runs)
            assert is_planned or is_sought, f"{who} takes away {what}"

    def is_meant(self, who, other, match):
        if isinstance(match, str):
            return other == match != who
        return {self.cast[who]["faction"], self.cast[other]["faction"]} == {"west", "east"}

    def _check_blow(self, hit):
        """Only an attack strikes, at whom it names, within reach and no harder than its weapon can."""
        attacks = [run.arguments["who"] for run in self.running[hit.who].values() if run.kind == "attack"]
        weapon = self.cast[hit.who]["Armed"]["weapons"][hit.weapon]
        assert any(self.is_meant(hit.who, hit.what, match) for match in attacks), f"{hit.who} strikes {hit.what}"
        assert 0 < hit.damage <= weapon["damage"]
        if self.world.tick not in self.ticks_with_edits:  # the other may have taken a step
            assert math.dist(self.places[hit.who], self.places[hit.what]) < weapon["reach"] + 1.5

    def _check_job(self, event):
        job = event.details["job"], event.details.get("thing", event.details.get("what"))
        if event.kind == "took_job":
            assert job not in self.on_a_job.values() and event.who not in self.on_a_job, f"{job} is taken twice"
            self.on_a_job[event.who] = job
            self.ever_taken.add(job[1])
        else:
            del self.on_a_job[event.who]

    def _check_building(self, what):
        blueprint, site = self.blueprints[what], self.sites[what]
        # What lay on the site is pushed aside, and so is no longer where it was delivered.
        self.delivered = {name: tick for name, tick in self.delivered.items() if self.left_at[name] != site}
        self.things.subtract([self.kind_of(what), *(each.split(":")[-1] for each in blueprint.needs)])
        self.things.update(each.split(":")[-1] for each in blueprint.yields)
        if isinstance(blueprint.becomes, str):
            self.things[blueprint.becomes.split(":")[-1]] += 1
        self.look()
        # Whoever could walk to the builder's side of the site without it still can, as can the builder to all others.
        shut = self.shut_now(clearing=True)
        together = [self.reachable(who, shut - {site}) for who in self.ents]
        for who, before in zip(self.ents, together):
            others = {self.places[each] for each in self.ents} & before - shut
            assert self.places[who] in shut or others <= self.reachable(who, shut), f"{what} parts {who} from others"

    def _check_use(self, who, what):
        usable, ends = self.usables[what], self.uses[what]
        ends.append(self.world.tick)
        if usable.owned:
            former = self.owners.get(what, who)
            has_moved = sum(owner == former for owner in self.owners.values()) > 1 or former in self.claimants
            assert former == who or former not in self.ents or has_moved, f"{who} uses {former}'s {what}"
            self.owners[what] = who
        if len(ends) > usable.slots and not usable.keeps_progress:
            assert ends[-1] - ends[-1 - usable.slots] >= usable.ticks, f"uses of {what} overlap: {ends}"
        self.things.subtract(each.split(":")[-1] for each in usable.consumes)
        self.things.update(each.split(":")[-1] for each in usable.yields)
        self.things[self.kind_of(what)] -= usable.consumed

    def begin(self, who, case):
        run = self.running[who][case] = Run(who, *self.cases[case], self.world.tick)
        if run.kind in ("investigate", "take_cover"):
            self.look()
            run.post = self.places[who]
            run.in_view = {name: self.places[name] for name in self.ents if can_see(self.world, who, name)}

    def end(self, who, case, failure):
        self.look()
        run = self.running[who].pop(case)
        run.track.append(self.places[who])
        self.ends[run.kind, failure or "done"] += 1
        said = f"tick {self.world.tick}: {who}'s {run.kind} {run.arguments} says {failure or 'done'}"
        assert (REASONS[failure] if failure else RESULTS[run.kind])(self, run), said
        if failure and has_a_plain_plan(self, run):
            self.failures_with_a_plan.append((run.kind, failure, said))


_CHANGES = {"picked_up", "put_down", "stowed", "used", "opened", "spawned", "removed", "placed", "locked", "unlocked"}
_CHANGES.add("died")
_CHANGES |= {"dropped", "built", "took_job", "job_done", "job_left", "job_set_aside"}
