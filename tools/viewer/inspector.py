"""What the side panel says of the selection, or with none of the whole world."""

from itertools import compress, islice

from ...components.abilities import Pursuit, Wishlist
from ...components.battle.state import Soldier, Squad
from ...components.factions import Faction, factions_of, side_of
from ...components.fighting import Ammunition, Armed, Assault, Health
from ...components.layers import Layers
from ...components.matches import ANY_ENEMY
from ...components.minds import NEVER, Mind, Orders, Tasks
from ...components.motion import FAR, Destination, Mover, Position, Route
from ...components.needs import Needs
from ...components.senses import Facing, Ghosts, Memory
from ...components.things import Held, Inventory
from ...components.tilemap import NO_ROOM, NO_WAY, Terrain, TileMap, names_of
from ...content.loading.scenario import Scenario
from ...ecs import Entity, Identity, World
from ...ecs.definitions import mark_of
from ...ecs.fields import fields_of
from ...ecs.registry import bare
from ...systems.brain.system import priorities
from ...systems.perception.hearing import heard_by
from ...systems.perception.queries import in_view, mistaken_tiles
from ...systems.perception.telling import suspect_of
from ...systems.reporting.ent_status import standing, why_waiting
from ...systems.steps.manual_control import BY_HAND, is_steered
from ...systems.terrain.editing import glimpse
from ...systems.terrain.litter import things_on
from ...systems.terrain.regions import room_of
from . import battle_inspector, theme, work_inspector
from .describing import component_rows, glimpse_words, goal_words, spoken, tile_words, words
from .figures import icon_of
from .rows import Button, Heading, Meter, Meters, Pair, Row, Title, Words
from .siege import zone_at
from .stage import Pick, Stage

MOST_LISTED, _FEW = 24, 5
_REASONS = {
    "no_route": "it knows no route to its goal",
    "blocked": "others are in the way, and cannot make room",
    "queueing": "for its turn",
    "not_found": "it cannot find what it is looking for",
}


def inspect(stage: Stage) -> list[Row]:
    world, pick, match = stage.world, stage.selected, stage.match
    if pick is None:
        return _overview(stage)
    if pick.kind == "tile":
        return _tile_rows(stage, pick.number)
    if pick.kind != "entity":
        assert match is not None
        return battle_inspector.ROWS[pick.kind](world, match, pick.number)
    entity = stage.entity
    if entity is None:
        return [Words("What was selected is not in the world at this tick.", theme.MUTED)]
    if match and world.has(entity, Squad):
        return [*battle_inspector.squad_rows(world, match, entity), *component_rows(world, entity)]
    identity = world.try_get(entity, Identity) or Identity("")
    rows: list[Row] = [Title(world.name_of(entity), spoken(identity.prototype), icon_of(world, entity))]
    rows += _whereabouts(world, entity)
    if world.has(entity, Soldier):
        rows += battle_inspector.soldier_rows(world, entity)
    if world.has(entity, Mover) and world.has(entity, Position):
        rows += [*_activity(world, entity), *work_inspector.worker_rows(world, entity)]
        rows += [*_behaviours(world, entity), *_needs(world, entity)]
        rows += [*_fighting(world, entity), *_senses(world, entity)]
        rows += [*_possessions(world, entity), *_beliefs(world, entity)]
        rows.append(
            Button("Release (Enter)" if is_steered(world, entity) else "Steer by hand (Enter)", ("toggle_steering",))
        )
    else:
        rows += _possessions(world, entity)
    return [*rows, *work_inspector.thing_rows(world, entity), *component_rows(world, entity)]


def _link(world: World, entity: Entity, remark: str = "") -> Pair:
    return Pair(world.name_of(entity), remark, theme.MUTED, Pick("entity", entity), icon_of(world, entity))


def _overview(stage: Stage) -> list[Row]:
    world, scenario = stage.world, stage.world.try_resource(Scenario)
    rows: list[Row] = [Words(scenario.description, theme.MUTED)] if scenario and scenario.description else []
    if stage.match:
        return [*rows, *battle_inspector.overview_rows(stage.match)]
    ents = world.table(Mover)["entity"]
    rows.append(Heading(f"Ents: {len(ents):,}, of which {int(world.table(Route)['walking'].sum()):,} walking"))
    rows += (
        [_link(world, entity, _in_brief(world, entity)) for entity in ents.tolist()] if len(ents) <= MOST_LISTED else []
    )
    return [*rows, *work_inspector.board_rows(world), Words("Click anything to inspect it.", theme.MUTED)]


def _steps(world: World, entity: Entity) -> list[str]:
    """The behaviours that are running, each called by the one before."""
    tasks = world.try_get(entity, Tasks)
    frames = tasks.all[tasks.current].frames if tasks and tasks.current in tasks.all else []
    marks = [mark_of(type(frame.behaviour)) for frame in frames]
    steps = [frame.behaviour for frame, mark in zip(frames, marks) if not mark or mark.kind != "part"]
    return [words(world, step, 1) for step in steps if not _holds_steps(step)]


def _holds_steps(step: object) -> bool:
    """Such as `choose`, which says less than the step that it is running."""
    return any(isinstance(getattr(step, each.name), list) for each in fields_of(type(step)) if each.in_content)


def _in_brief(world: World, entity: Entity) -> str:
    if is_steered(world, entity):
        return "steered by hand"
    state, tasks = standing(world, entity), world.try_get(entity, Tasks)
    if state["reason"]:
        return f"{'waits' if state['status'] == 'running' else 'failed'}: {spoken(state['reason'])}"
    steps = _steps(world, entity)
    if tasks and tasks.current not in (None, "orders"):
        return spoken(tasks.current or "")
    return steps[-1] if steps else "idle" if state["ended_at"] is None else f"done at tick {state['ended_at']}"


def _whereabouts(world: World, entity: Entity) -> list[Row]:
    if held := world.try_get(entity, Held):
        return [Heading("Held by"), _link(world, held.by)]
    position = world.try_get(entity, Position)
    if position is None:
        return []
    room = room_of(world.resource(TileMap), position.tile)
    name = names_of(world).of_room.get(room)
    return [
        Pair("at", tile_words(world, position.tile) + (f" in {spoken(name)}" if name else "")),
        *_layer_rows(world, position.tile),
    ]


def _layer_rows(world: World, tile: int) -> list[Row]:
    layers = world.try_resource(Layers)
    return [Pair(spoken(name), f"{values[tile]:.6g}") for name, values in layers.values.items()] if layers else []


def _activity(world: World, entity: Entity) -> list[Row]:
    route, orders, steps = world.get(entity, Route), world.try_get(entity, Orders), _steps(world, entity)
    rows: list[Row] = [Pair("doing", " > ".join(steps[-2:]) or _in_brief(world, entity))]
    if route.walking:
        ticks = round(route.remaining / world.resource(TileMap).unit)
        left = f", {ticks} tick{'s' * (ticks != 1)} away" if route.remaining < FAR else ""
        rows.append(Pair("route", goal_words(world, world.get(entity, Destination).goal) + left))
    if (pursuit := world.try_get(entity, Pursuit)) and pursuit.aim:
        rows.append(Pair("pursuit", f"{spoken(pursuit.rule)}, aiming at {tile_words(world, pursuit.aim)}"))
    if reason := why_waiting(world, entity):
        patience = f" (patience: {route.waited} of {world.get(entity, Mover).patience} ticks)" if route.waited else ""
        rows.append(Pair("waits", _REASONS.get(reason, spoken(reason)) + patience, theme.BAD))
    elif route.walking and route.stalled and route.next:
        other = int(world.resource(TileMap).occupant[route.next])
        cause = f"{world.name_of(other)} is in the way" if other not in (0, entity) else "it is giving way"
        rows.append(
            Pair("waits", f"{cause}; no nearer for {route.stalled} tick{'s' * (route.stalled != 1)}", theme.ACCENT)
        )
    if orders and orders.steps:
        rows.append(Pair("then", words(world, orders.steps[:3], 0) + ", …" * (len(orders.steps) > 3), theme.MUTED))
    return rows


def _behaviours(world: World, entity: Entity) -> list[Row]:
    tasks = world.try_get(entity, Tasks)
    ranked = sorted(priorities(world, entity).items(), key=lambda each: -each[1]) if tasks else []
    if not tasks or not ranked:
        return []
    most = max(100.0, *(priority for name, priority in ranked if name != BY_HAND), 0)
    rows: list[Row] = [Heading("Behaviours, by priority")]
    for name, priority in ranked:
        running, state = name == tasks.current, _state_of(world, entity, name)
        text = state if name == BY_HAND else " · ".join(filter(None, (f"{priority:.0f}", state)))
        meter = Meter(priority / most, text, theme.GOOD if running else theme.MUTED)
        rows.append(Meters(spoken(name), (meter,), strong=running))
    return rows


def _state_of(world: World, entity: Entity, name: str) -> str:
    """Of a behaviour. It says why one with a higher priority than the running one does not run."""
    tasks, mind = world.get(entity, Tasks), world.try_get(entity, Mind)
    if task := tasks.all.get(name):
        return "running" if name == tasks.current else "asleep" if task.wait and task.wait.asleep else "interrupted"
    drive = mind.behaviours.get(name) if mind else None
    if drive and drive.ready_at > world.tick + 1:
        return "over" if drive.ready_at >= NEVER else f"rests until {drive.ready_at}"
    conditions = {"if": drive.when, "while": drive.while_} if drive else {}
    return " ".join(f"{word} {words(world, each)}" for word, each in conditions.items() if each)


def _needs(world: World, entity: Entity) -> list[Row]:
    needs = world.try_get(entity, Needs)
    levels = {name: need.level(world.tick) for name, need in needs.entries.items()} if needs else {}
    rows = [Meters(spoken(name), (Meter(level / 100, f"{level:.0f}", theme.ACCENT),)) for name, level in levels.items()]
    return [Heading("Needs"), *rows] if rows else []


def _fighting(world: World, entity: Entity) -> list[Row]:
    rows: list[Row] = []
    if health := world.try_get(entity, Health):
        meter = Meter(health.points / max(health.full, 1e-9), f"{health.points:.0f} of {health.full:.0f}", theme.GOOD)
        rows.append(Meters("health", (meter,)))
    if armed := world.try_get(entity, Armed):
        pouch = world.try_get(entity, Ammunition)
        rounds = f"; {pouch.rounds} round{'s' * (pouch.rounds != 1)}" if pouch else ""
        rows.append(Pair("weapons", (", ".join(map(spoken, armed.weapons)) or "none") + rounds))
    if assault := world.try_get(entity, Assault):
        rows.append(Pair("attacks", _name_as_known(world, assault.target), link=Pick("entity", assault.target)))
    if faction := world.try_get(entity, Faction):
        factions = factions_of(world)
        foes = compress(factions.names, factions.hostile[side_of(world, entity)])
        rows += [Pair("faction", faction.name), Pair("hostile to", ", ".join(foes) or "nobody")]
    return [Heading("Fighting"), *rows] if rows and not world.has(entity, Soldier) else []


def _senses(world: World, entity: Entity) -> list[Row]:
    rows: list[Row] = []
    if facing := world.try_get(entity, Facing):
        rows.append(Pair("faces", spoken(facing.direction.name.lower())))
    enemies = in_view(world, entity, ANY_ENEMY) if world.has(entity, Faction) else []
    rows += [Pair("enemy in view", world.name_of(each), theme.BAD, Pick("entity", each)) for each in enemies[:_FEW]]
    if not enemies and (lost := suspect_of(world, entity)):
        where = f"{_name_as_known(world, lost.ent)} at {tile_words(world, lost.tile)}, {_ago(world, lost.tick)}"
        rows.append(Pair("last enemy", where, link=Pick("tile", lost.tile)))
    for kind, tile, tick in heard_by(world, entity):
        sound = f"{spoken(kind)} at {tile_words(world, tile)}, {_ago(world, tick)}"
        rows.append(Pair("heard", sound, link=Pick("tile", tile)))
    return [Heading("Senses"), *rows] if rows else []


def _name_as_known(world: World, entity: Entity) -> str:
    ghost = world.resource(Ghosts).ents.get(entity)
    return ghost[0].name if ghost else world.name_of(entity)


def _ago(world: World, tick: int) -> str:
    ticks = world.tick - tick
    return f"{ticks} tick{'s' * (ticks != 1)} ago" if ticks else "just now"


def _possessions(world: World, entity: Entity) -> list[Row]:
    inventory, wishlist = world.try_get(entity, Inventory), world.try_get(entity, Wishlist)
    rows: list[Row] = []
    if inventory and inventory.items:
        rows += [Heading("Holds, shut away" if inventory.closed else "Holds")]
        rows += [_link(world, item) for item in inventory.items[:MOST_LISTED]]
    if wishlist and wishlist.wishes:
        wishes = [f"{wish.what}{f' ({wish.count})' * (wish.count > 1)}" for wish in wishlist.wishes]
        rows.append(Pair("wants", ", ".join(wishes)))
    return rows


def _beliefs(world: World, entity: Entity) -> list[Row]:
    memory, names = world.try_get(entity, Memory), names_of(world)
    if memory is None:
        return []
    rows: list[Row] = []
    for tile, seen in islice(mistaken_tiles(world, entity).items(), 4 * MOST_LISTED):
        believed, true = glimpse_words(seen), glimpse_words(glimpse(world, tile))
        if believed != true:
            rows.append(Pair(tile_words(world, tile), f"{believed}; in truth {true}", link=Pick("tile", tile)))
    if memory.unknown_rooms:
        rows.insert(0, Pair("never seen", words(world, [names.room(room) for room in sorted(memory.unknown_rooms)])))
    return [Heading("Believes"), *(rows[:MOST_LISTED] or [Words("All that it remembers is true.", theme.MUTED)])]


def _tile_rows(stage: Stage, tile: int) -> list[Row]:
    world, tilemap = stage.world, stage.world.resource(TileMap)
    record, room = tilemap.tiles[tile], room_of(tilemap, tile)
    terrain = Terrain(record["terrain"])
    rows: list[Row] = [Title(tile_words(world, tile), spoken(terrain.name.lower()))]
    if room != NO_ROOM:
        rows.append(Pair("room", names_of(world).room(room)))
    if stage.match and (zone := zone_at(world, tile)) is not None:
        rows.append(Pair("zone", stage.match.graph.names[zone], link=Pick("zone", zone)))
    if terrain != Terrain.WALL:
        rows += [Pair("ticks to cross", str(record["cost"])), Pair("ticks lost here", str(stage.journal.delays[tile]))]
    rows += _layer_rows(world, tile)
    if record["ground"]:
        rows.append(Pair("ground", tilemap.grounds[record["ground"]]))
    for other, span in tilemap.ends(tile):
        way = tile_words(world, other) + (f" in {span} tick{'s' * (span != 1)}" if span > 0 else "")
        rows.append(Pair("reached from" if span == NO_WAY else "leads to", way, link=Pick("tile", other)))
    if terrain == Terrain.DOOR:
        rows += [
            Pair("closed", words(world, tilemap.closed[tile])),
            Pair("locked", words(world, record["locked"])),
            Pair("key", bare(tilemap.keys[record["key"]]) or "none"),
        ]
        rows.append(Button("Unlock" if record["locked"] else "Lock", ("meddle_with", tile)))
        rows += [] if record["locked"] else [Button("Open" if tilemap.closed[tile] else "Close", ("swing", tile))]
    here = [each for each in (int(tilemap.occupant[tile]), *things_on(world, tile)) if each]
    return [*rows, *([Heading("Here")] if here else []), *(_link(world, each) for each in here)]
