"""What each step's `done` and each reason of failure must mean, by the record that the oracle keeps."""

from collections import Counter

from senses_oracle import ray_is_clear, within_cone

from entworld.components import (
    Ammunition,
    Facing,
    Inventory,
    TileMap,
)
from entworld.systems.perception import can_see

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


def has_arrived(oracle, run, place, tile):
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
    if oracle.places[thing] == run.who or not has_arrived(oracle, run, oracle.places[thing], oracle.tile_of(thing)):
        return False
    if len(run.arguments) > 1 and oracle.tile_of(thing):
        oracle.delivered[thing], oracle.left_at[thing] = oracle.world.tick, oracle.tile_of(thing)
    taken = [each for each in run.events if each.kind == "picked_up" and each.details["what"] == thing]
    # An interrupt may have fetched it from there on purpose.
    return (
        run.kind != "deliver"
        or len(taken) != 1
        or run.was_stopped
        or not has_arrived(oracle, run, *oracle.came_from[thing])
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
                    each for each in names if not has_arrived(oracle, run, oracle.places[each], oracle.tile_of(each))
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
        there = [name for name in there if not has_arrived(oracle, run, oracle.places[name], oracle.tile_of(name))]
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


def _has_got_nowhere(oracle, run):
    taken_up = Counter(event.details["what"] for event in run.events if event.kind == "picked_up")
    goes_round = max(taken_up.values(), default=0) > 5
    return (
        oracle.world.tick - run.began > 100 or goes_round or run.kind in ("pursue", "deliver", "attack", "investigate")
    )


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
    "no_progress": _has_got_nowhere,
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
