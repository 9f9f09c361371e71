"""Holds each step to its stated result. It shares no code with the steps, and reads only what users can.

A step is wrapped as `{checked: {do: STEP, case: NUMBER}}`, and `RESULTS` and `REASONS` have a rule for each kind.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from referee import Referee
from senses_oracle import ray_is_clear, within_cone

from entworld.components import (
    Ammunition,
    Blueprint,
    Facing,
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
        self.delivered, self.came_from, self.uses = {}, {}, defaultdict(list)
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
PLANNED = ("obtain", "satisfy", "build", "work")


# What is true when a step is done


def _went_to(oracle, run):
    goal, here = run.arguments["goal"], oracle.places[run.who]
    if goal in list(oracle.lineages):
        return goal == run.who or goal in oracle.held(run.who) or here in oracle.at_most_round(oracle.tiles(goal))
    tiles = oracle.tiles(goal)
    return here in (tiles if run.kind == "go_to" else oracle.at_most_round(tiles) - tiles)


def _is_within_reach(oracle, run):
    tiles = {oracle.tile_of(name) for name in oracle.matching(run.arguments["what"])}
    return oracle.places[run.who] in oracle.at_most_round(tiles - {None})


def _fetched(oracle, run):
    return len(oracle.held(run.who, run.arguments["what"])) >= run.arguments.get("count", 1)


def _picked_up(oracle, run):
    return any(name in oracle.came_from for name in oracle.held(run.who, run.arguments["what"]))


def _has_arrived(oracle, run, place, tile):
    if "into" in run.arguments:
        return isinstance(place, str) and oracle.fits(place, run.arguments["into"])
    where = run.arguments.get("to", run.arguments.get("at"))
    return where is None or tile in oracle.tiles(where)


def _put_there(oracle, run):
    event = run.last("put_down", "stowed")
    if (
        not event
        or event.tick != oracle.world.tick
        or not oracle.fits(thing := event.details["what"], run.arguments["what"])
    ):
        return False
    if oracle.places[thing] == run.who or not _has_arrived(oracle, run, oracle.places[thing], oracle.tile_of(thing)):
        return False
    if len(run.arguments) > 1 and oracle.tile_of(thing):
        oracle.delivered[thing] = oracle.world.tick
    taken = [each for each in run.events if each.kind == "picked_up" and each.details["what"] == thing]
    # An interrupt may have fetched it from there on purpose.
    return (
        run.kind != "deliver"
        or len(taken) != 1
        or run.was_stopped
        or not _has_arrived(oracle, run, *oracle.came_from[thing])
    )


def _used(oracle, run):
    event = run.last("used")
    if (
        not event
        or event.tick != oracle.world.tick
        or not oracle.fits(thing := event.details["what"], run.arguments["what"])
    ):
        return False
    ticks = 1 if oracle.usables[thing].keeps_progress else oracle.usables[thing].ticks
    if thing in oracle.disturbed or oracle.usables[thing].consumed or not oracle.tile_of(thing):
        return len(run.track) >= ticks
    return sum(tile in oracle.at_most_round({oracle.tile_of(thing)}) for tile in run.track) >= ticks


def _used_all(oracle, run):
    used = {event.details["what"] for event in run.events if event.kind == "used"}
    return all(name in used or name in oracle.disturbed for name in oracle.held(run.who, run.arguments["what"]))


def _surely_there(oracle, run, word):
    """Such things as have never moved, and that no way to has ever been shut."""
    open_ground = oracle.reachable(run.who, oracle.ever_shut)
    still = [name for name in oracle.matching(word) if name not in oracle.disturbed and oracle.tile_of(name)]
    return [name for name in still if name not in oracle.ents and oracle.round({oracle.tile_of(name)}) & open_ground]


def _used_each(oracle, run):
    used = {event.details["what"] for event in run.events if event.kind == "used"}
    in_sight = [name for name in _surely_there(oracle, run, run.arguments["what"]) if name not in oracle.ever_hidden]
    return run.who in oracle.strangers or used >= set(in_sight)


def _opened(oracle, run):
    world, containers = oracle.world, [name for name in oracle.lineages if oracle.fits(name, run.arguments["what"])]
    return any(name not in oracle.places or not world.get(world.named(name), Inventory).closed for name in containers)


def _caught(oracle, run):
    others = {oracle.places[name] for name in oracle.matching(run.arguments["who"]) if name != run.who}
    return oracle.places[run.who] in oracle.at_most_round(others)


def _fled(oracle, run):
    here = oracle.places[run.who]
    threats = {oracle.places[name] for name in oracle.matching(run.arguments["from"]) if name != run.who}
    rooms = [tiles for name, tiles in oracle.regions.items() if name.startswith("room") and here in tiles]
    in_one_room = any(threats & tiles - oracle.ever_shut for tiles in rooms if here not in oracle.ever_shut)
    if run.who in oracle.coned:
        facing, cone = _facing(oracle, run), oracle.cast[run.who]["Sight"]["cone"]
        threats = {tile for tile in threats if within_cone(here[:2], tile[:2], facing, cone)}
    is_hidden = run.who in oracle.short_sighted or oracle.has_screens or not in_one_room
    return here not in oracle.round(threats) and is_hidden


def _toured(oracle, run):
    open_ground = oracle.reachable(run.who, oracle.ever_shut)
    rooms = [oracle.regions[name] for name in run.arguments["rooms"]]
    return all(room & {*run.track, *oracle.round(run.track[:1])} for room in rooms if room & open_ground)


def _patrolled(oracle, run):
    return any(tuple(stop) in oracle.at_most_round(run.track) for stop in run.arguments["stops"])


def _facing(oracle, run):
    return oracle.world.get(oracle.world.named(run.who), Facing).direction.name.lower()


def _faced(oracle, run):
    towards, facing = run.arguments["towards"], _facing(oracle, run)
    if isinstance(towards, str):
        return facing == towards
    return within_cone(oracle.places[run.who][:2], tuple(towards[:2]), facing, 45)


def _has_slain(oracle, run):
    dead = [event.who for event in oracle.log if event.kind == "died" and event.tick >= run.began]
    left = [name for name in oracle.ents if oracle.is_meant(run.who, name, run.arguments["who"])]
    none_in_view = not any(can_see(oracle.world, run.who, name) for name in left)
    return any(oracle.is_meant(run.who, name, run.arguments["who"]) for name in dead) and none_in_view


def _took_cover(oracle, run):
    here, match = oracle.places[run.who], run.arguments["from"]
    threats = [tile for name, tile in run.in_view.items() if oracle.is_meant(run.who, name, match)]
    screens = {tile[:2] for tile in oracle.ever_shut} | {
        tile[:2] for tile, each in oracle.plan.tiles.items() if each == "+"
    }
    is_behind_something = bool(set(oracle.sides(here)) & oracle.ever_shut - oracle.first_walls)
    is_hidden = oracle.has_screens or not all(ray_is_clear(here[:2], tile[:2], screens) for tile in threats)
    return not threats or run.was_stopped or is_behind_something or is_hidden


def _heeded(oracle, run):
    """What it has heard and been told."""
    own = [event for event in oracle.log if event.who == run.who]
    heard = [each for each in own if each.kind == "heard" and run.arguments.get("sound", each.what) == each.what]
    return heard, [event for event in own if event.kind == "told"]


def _investigated(oracle, run):
    heard, told = _heeded(oracle, run)
    places = {tuple(event.at) for event in heard}
    is_plain = "sound" in run.arguments and not told and places <= oracle.reachable(run.who, oracle.ever_shut)
    was_there = bool(oracle.at_most_round(places) & {run.post, *run.track})
    return oracle.places[run.who] == run.post and (was_there or not is_plain)


def _just_now(oracle, run, kind):
    event = run.last(kind)
    return event if event and event.tick == oracle.world.tick else None


def _satisfied(oracle, run):
    event = _just_now(oracle, run, "used")
    return event and run.arguments["need"] in oracle.usables[event.details["what"]].satisfies


def _built(oracle, run):
    event = _just_now(oracle, run, "built")
    if not event or not oracle.fits(thing := event.details["what"], run.arguments["what"]) or thing in oracle.places:
        return False
    becomes, site = oracle.blueprints[thing].becomes, oracle.sites[thing]
    if isinstance(becomes, str):
        return any(oracle.places[name] == site for name in oracle.matching(becomes.split(":")[-1]))
    tilemap = oracle.world.resource(TileMap)
    return tilemap.tiles["terrain"][tilemap.tile_at(*site)] == becomes.tile


def _worked(oracle, run):
    """The job's own event is yet to be heard."""
    job, thing = oracle.on_a_job.get(run.who) or (None, None)
    if job == "tidy":
        return oracle.tile_of(thing) in oracle.tiles("yard")
    return job == "raise" and thing not in oracle.places


RESULTS = {
    "attack": _has_slain,
    "take_cover": _took_cover,
    "investigate": _investigated,
    "face": _faced,
    "noise": lambda oracle, run: oracle.world.tick == run.began,
    "tell": lambda oracle, run: oracle.world.tick == run.began or run.was_stopped,
    "obtain": _fetched,
    "satisfy": _satisfied,
    "build": _built,
    "work": _worked,
    "go_to": _went_to,
    "go_near": _went_to,
    "approach": _is_within_reach,
    "fetch": _fetched,
    "pick_up": _picked_up,
    "put_down": _put_there,
    "deliver": _put_there,
    "use": _used,
    "use_all": _used_all,
    "use_each": _used_each,
    "open": _opened,
    "pursue": _caught,
    "flee": _fled,
    "tour": _toured,
    "patrol": _patrolled,
    "wander": lambda oracle, run: oracle.places[run.who] in oracle.tiles(run.arguments["within"]),
    "follow": lambda oracle, run: oracle.world.tick + 1 >= run.began + run.arguments["ticks"],
    "wait": lambda oracle, run: oracle.world.tick + 1 >= run.began + run.arguments["ticks"],
}


# What is true when a step fails


def _goals(oracle, run):
    """Sets of tiles, of each of which the step has to reach one."""
    arguments, found = run.arguments, []
    for key in ("goal", "to", "at", "within"):
        if key in arguments:
            tiles, is_entity = oracle.tiles(arguments[key]), arguments[key] in list(oracle.lineages)
            stands_on_it = run.kind in ("go_to", "wander") and not is_entity
            found.append(
                tiles
                if stands_on_it
                else oracle.round(tiles - oracle.first_walls) - (tiles if run.kind == "go_near" else set())
            )
    holds_one = (
        "what" in arguments and oracle.held(run.who, arguments["what"]) and run.kind in ("deliver", "put_down", "use")
    )
    for key in ("into", "who", *([] if holds_one else ["what"])):
        if key in arguments:
            names = [name for name in oracle.matching(arguments[key]) if name != run.who]
            if key == "what" and run.kind == "deliver":
                names = [each for each in names if each not in oracle.delivered]
                names = [
                    each for each in names if not _has_arrived(oracle, run, oracle.places[each], oracle.tile_of(each))
                ]
            found.append(oracle.round({oracle.tile_of(name) for name in names} - {None}))
    return found + [{tuple(stop)} for stop in arguments.get("stops", ())]


def _may_have_no_route(oracle, run):
    if run.kind not in ("go_to", "go_near", "wander") or run.arguments.get("goal") in list(oracle.lineages):
        return bool(oracle.ever_shut - oracle.first_walls) or run.who in oracle.strangers
    open_ground = oracle.reachable(run.who, oracle.ever_shut)
    goal = _goals(oracle, run)[0]
    return not goal & open_ground or (run.kind == "wander" and not goal <= open_ground)


def _is_not_to_be_found(oracle, run):
    what = run.arguments.get("what")
    if run.kind == "investigate":
        return not _heeded(oracle, run)[0]
    if run.kind == "satisfy":
        return not (_in_plain_view(oracle, run, "apple") or oracle.held(run.who, "apple"))
    if run.kind == "put_down":
        return not oracle.held(run.who, what) or "into" in run.arguments
    if "into" in run.arguments and oracle.held(run.who, what) and not _surely_there(oracle, run, run.arguments["into"]):
        return True
    if run.kind not in ("fetch", "deliver", "pick_up", "use", "approach", "open", "build"):
        return True
    there = _surely_there(oracle, run, what)
    if run.kind == "deliver":
        there = [name for name in there if not _has_arrived(oracle, run, oracle.places[name], oracle.tile_of(name))]
        there = [name for name in there if oracle.delivered.get(name, -1) < run.began]
    if run.kind not in ("fetch", "deliver"):
        there = [name for name in there if name not in oracle.ever_hidden and run.who not in oracle.strangers]
    return not there


def _in_plain_view(oracle, run, word):
    things = [name for name in _surely_there(oracle, run, word) if name not in oracle.ever_hidden]
    return [] if run.who in oracle.strangers else things


def _has_no_work(oracle, run):
    """A flute that lies untouched outside the yard must be spoken for, or have been tried."""
    flutes = [name for name in _in_plain_view(oracle, run, "flute") if oracle.tile_of(name) not in oracle.tiles("yard")]
    oracle.said_to_be_taken.update(flutes if "tidy" in run.arguments["jobs"] else ())  # by the end of this tick
    return True


def _lacks_an_ingredient(oracle, run):
    if run.kind == "obtain":
        what = run.arguments["what"]
        by_recipe = what == "flute" and all(_in_plain_view(oracle, run, each) for each in ("press", "apple"))
        return not (_in_plain_view(oracle, run, what) or by_recipe)
    if run.kind == "build":
        return not _in_plain_view(oracle, run, "flute")
    things = [name for name in oracle.lineages if oracle.fits(name, run.arguments["what"])]
    needed = {each.split(":")[-1] for name in things for each in oracle.usables[name].consumes}
    return run.kind == "use_each" or any(not oracle.held(run.who, each) for each in needed)


def _has_no_room(oracle, run):
    if "into" not in run.arguments:
        return bool(oracle.ever_shut - oracle.first_walls)
    return any(oracle.fits(name, run.arguments["into"]) for name in oracle.ever_full)


def _is_unarmed(oracle, run):
    weapons, pouch = (
        oracle.cast[run.who].get("Armed", {}).get("weapons", {}),
        oracle.world.try_get(oracle.world.named(run.who), Ammunition),
    )
    return not weapons or ("sword" not in weapons and pouch is not None and pouch.rounds == 0)


REASONS = {
    "unarmed": _is_unarmed,
    "no_route": _may_have_no_route,
    "not_found": _is_not_to_be_found,
    "missing": _lacks_an_ingredient,
    "full": _has_no_room,
    "no_work": _has_no_work,
    "owned": lambda oracle, run: (
        any(set(each.owners) - {run.who} for each in oracle.usables.values()) or oracle.claimants
    ),
    "walls_in": lambda oracle, run: sum(map(bool, oracle.blueprints.values())) > 1,
    "hands_full": lambda oracle, run: run.who in oracle.ever_full,
    "blocked": lambda oracle, run: (
        run.kind == "build" or sum("walker" in each or "ent" in each for each in oracle.lineages.values()) > 1
    ),
    "no_progress": lambda oracle, run: (
        oracle.world.tick - run.began > 100 or run.kind in ("pursue", "deliver", "attack")
    ),
}


def has_a_plain_plan(oracle, run):
    """Whether, with the other ents out of the way, the step could be done now over open ground."""
    arguments = run.arguments
    if run.kind in ("flee", "follow", "use_all", "use_each", "tour", *PLANNED) or (
        run.kind == "pursue" and run.was_stopped
    ):
        return False
    if run.kind in ("attack", "take_cover", "investigate"):
        return False
    holds_one = "what" in arguments and oracle.held(run.who, arguments["what"])
    if run.kind == "put_down" and not holds_one:
        return False
    needs_a_hand = run.kind in ("fetch", "pick_up") or (run.kind == "deliver" and not holds_one)
    if needs_a_hand and oracle.free_hands(run.who) < 1:
        return False
    if "into" in arguments and not any(
        oracle.free_hands(name) for name in oracle.matching(arguments["into"]) if name != run.who
    ):
        return False
    if run.kind == "use" and (_lacks_an_ingredient(oracle, run) or not oracle.free_hands(run.who)):
        return False
    open_ground = oracle.reachable(run.who, oracle.shut_now())
    return all(goal & open_ground for goal in _goals(oracle, run))
