import numpy as np
import pytest
from sieges import HALLS, Watched, commanded, siege

from entworld.components import Mover, Position
from entworld.components.abilities import Pursuit
from entworld.components.battle.siege import Fighter
from entworld.components.battle.state import Deed, Order, Soldier
from entworld.components.motion import Intent, Route
from entworld.components.things import Inventory, Item
from entworld.content import load
from entworld.ecs import Phase, system
from entworld.systems.nn_command.command import Commanders
from entworld.systems.nn_command.shared_network import SharedNetwork
from entworld.systems.reporting.event_text import summary
from entworld.systems.siege import shots, tile_term

# Each base is half of one hall, eleven tiles long.
HALL = ["#" * 13, *["#" + "." * 11 + "#"] * 7, "#" * 13]
HALVES = {"areas": {"west": [[1, 1], [5, 7]], "east": [[6, 1], [11, 7]]}}
DUMMY = {"SoldierType": {"health": 1000, "speed": 4}}


def drawn(rows, symbol, *tiles):
    return ["".join(symbol if (x, y) in tiles else each for x, each in enumerate(row)) for y, row in enumerate(rows)]


def part(story, name, cls):
    return story.world.get(story.world.named(name), cls)


def at(story, name):
    position = part(story, name, Position)
    return position.x, position.y


def pinned(name, tile):
    """Timeline actions that keep a soldier on one tile."""
    return [{"tick": 1, "place": {"who": name, "at": tile}}, {"tick": 1, "order": {"who": name, "do": [{"wait": 999}]}}]


def duel(blue, rows=HALL, timeline=(), **others):
    """One blue soldier, who holds the west, against an unarmed one that stands at [9, 4]."""
    timeline = [*pinned("red-1-dummy-1", [9, 4]), *timeline]
    others = {"prototypes": {"dummy": DUMMY}, "map": HALVES, "commanders": ("hold", "hold")} | others
    return Watched(siege(rows, blue=[[blue]], red=[["dummy"]], timeline=timeline, **others))


@pytest.mark.parametrize(("soldier", "metres", "damage"), [("rifleman", (14, 23), 9), ("gunner", (29, 32), 11)])
def test_a_soldier_takes_up_its_weapons_best_range(soldier, metres, damage):
    story = duel(soldier).step(12)
    x, y = at(story, f"blue-1-{soldier}-1")
    assert metres[0] - 2 <= 4 * np.hypot(9 - x, 4 - y) <= metres[1] + 2  # to half a tile
    assert story.shots[-1].damage == pytest.approx(damage, rel=0.05)


def test_a_soldier_gets_behind_furniture():
    assert at(duel("rifleman", drawn(HALL, "t", (5, 2))).step(12), "blue-1-rifleman-1") == (4, 2)


@pytest.mark.parametrize(("table", "damage"), [((8, 4), 4.5), ((10, 4), 9)])
def test_furniture_stops_half_of_a_shot_but_only_from_its_side(table, damage):
    assert duel("rifleman", drawn(HALL, "t", table)).step(12).shots[-1].damage == pytest.approx(damage)


def test_a_wall_stops_fire_until_the_soldier_steps_round_it():
    screened = drawn(HALL, "#", (6, 3), (6, 4), (6, 5))
    assert not duel("rifleman", screened, pinned("blue-1-rifleman-1", [4, 4])).step(12).shots
    assert duel("rifleman", screened).step(12).shots


def test_whoever_can_be_shot_can_shoot_back():
    rng = np.random.default_rng(1)
    pillars = drawn(HALL, "#", (6, 2), (6, 5), (4, 4), (8, 3))
    twins = {"blue": [["assault"]], "red": [["assault"]], "commanders": ("hold", "hold")}
    world, counts = siege(pillars, map=HALVES, units={"metres_per_tile": 2}, **twins), set()
    start = world.snapshot()
    for _ in range(60):
        world.restore(start)
        for side, columns in (("blue", [1, 2, 3, 5]), ("red", [7, 9, 10, 11])):
            name, tile = f"{side}-1-assault-1", [int(rng.choice(columns)), int(rng.integers(1, 8))]
            world.apply(place={"who": name, "at": tile}, order={"who": name, "do": [{"wait": 9}]})
        world.step(2)
        counts.add(len(shots(world)))
    assert counts == {0, 2}


def test_a_squad_keeps_together_as_much_as_its_term_says():
    def spread(weight):
        terms = {"tiles": {"terms": {"apart": weight}}}
        story = Watched(
            siege(HALL, map=HALVES, blue=[["rifleman"] * 3], red=[], commanders=("hold",) * 2, battle=terms)
        )
        return np.ptp([at(story.step(10), f"blue-1-rifleman-{n}") for n in (1, 2, 3)], axis=0).sum()

    assert spread(-5) <= 3 and spread(5) >= 8


def test_a_plugin_adds_a_term():
    @tile_term(weight=-9)
    def north_west(world, options):
        return options["tile"]

    assert at(duel("rifleman", plugins=[north_west]).step(12), "blue-1-rifleman-1") == (1, 1)


def test_three_squads_file_through_one_door_after_another():
    story = Watched(siege(HALLS, blue=["line_squad"] * 3, red=[])).finish()
    # The walk is 12 tiles, and the others get in the first squad's way at two doors.
    assert summary(story.world)["ending"] == "base" and story.world.tick <= 30


def test_soldiers_clear_a_barricade():
    story = Watched(siege(drawn(HALLS, "b", (7, 3), (13, 3)), red=[])).finish()
    assert sorted(event.details["what"] for event in story.happened("picked_up")) == ["barricade-1", "barricade-2"]
    assert summary(story.world)["ending"] == "base"


def test_an_enemy_in_a_door_never_makes_way_and_must_be_shot():
    timeline, dummy = pinned("red-1-dummy-1", [6, 3]), {"dummy": {"SoldierType": {"health": 150}}}
    story = Watched(siege(HALLS, red=[["dummy"]], prototypes=dummy, timeline=timeline)).step()
    while not story.happened("fell"):
        assert at(story, "red-1-dummy-1") == (6, 3) and at(story, "blue-1-assault-1")[0] < 6
        story.step()
    assert summary(story.finish().world)["winner"] == "blue"


def test_an_advancing_squad_storms_the_stairs_and_one_that_holds_does_not():
    floors = [
        ["#######", "#B....#", "#.....#", "#....<#", "#######"],
        ["#######", "#R....#", "#.....#", "#....>#", "#######"],
    ]
    forces = {"blue": [["assault"] * 3], "red": [["rifleman"]]}
    assert summary(Watched(siege(*floors, **forces)).finish().world)["ending"] == "base"
    assert not Watched(siege(*floors, commanders=("hold", "hold"), **forces)).step(30).shots


def test_a_retreating_enemy_is_pursued_by_two_who_then_come_back():
    timeline = [
        {"tick": 1, "post": {"who": "red-1", "to": "room_1"}},
        {"tick": 20, "post": {"who": "red-1", "to": "east"}},
    ]
    forces = {"blue": [["assault"] * 4], "red": [["dummy"]], "prototypes": {"dummy": DUMMY}}
    timeline += [*pinned("red-1-dummy-1", [8, 3]), {"tick": 20, "order": {"who": "red-1-dummy-1", "do": []}}]
    wide = drawn(HALLS, "+", (6, 2), (6, 4))
    story = Watched(siege(wide, commanders=("hold", "hold"), timeline=timeline, **forces)).step(19)
    assert not story.happened("gave_chase")
    pursuers = {event.who for event in story.step(7).happened("gave_chase")}
    assert len(pursuers) == 2 and all(at(story, name)[0] > 6 for name in pursuers)
    assert all(at(story.step(20), name)[0] < 6 for name in pursuers)
    assert not story.world.has_any(Pursuit)


def test_supplies_are_picked_up_in_passing_and_only_one_goes_for_each():
    rows = drawn(drawn(HALLS, "a", (9, 1)), "m", (11, 5))
    story = Watched(siege(rows, blue=[["assault"] * 4], red=[])).finish()
    assert sorted(event.details["what"] for event in story.happened("picked_up")) == ["ammunition-1", "medical_kit-1"]
    assert summary(story.world)["ending"] == "base" and story.longest_idle < 4


def test_a_soldier_reloads_and_when_that_is_spent_deals_half():
    prototypes = {"dummy": DUMMY, "packer": {"is": "rifleman", "holds": ["clip"]}}
    prototypes["clip"] = {"is": "ammunition", "Supply": {"rounds": 2}}
    timeline, rounds = pinned("blue-1-packer-1", [4, 4]), {"tiles": {"rounds": 3}}
    story = duel("packer", timeline=timeline, prototypes=prototypes, battle=rounds).step(8)
    assert [shot.damage for shot in story.shots] == [9] * 5 + [4.5] * 2
    assert [event.tick for event in story.happened("used")] == [4]


def test_a_medical_kit_is_kept_until_half_the_health_is_gone():
    story = duel("medic", prototypes={"dummy": DUMMY, "medic": {"is": "assault", "holds": ["medical_kit"]}})
    for wounded, healed in [(81, 81), (80, 120), (10, 10)]:
        part(story, "blue-1-medic-1", Soldier).health = wounded
        assert part(story.step(2), "blue-1-medic-1", Soldier).health == healed


def test_the_fallen_drop_what_they_held_and_leave_the_map():
    carrier = {"SoldierType": {"health": 20}, "holds": ["key", "apple"]}
    story = duel("rifleman", prototypes={"dummy": carrier}).step(15)
    assert [event.details["what"].split("-")[0] for event in story.happened("dropped")] == ["key", "apple"]
    assert [at(story, event.details["what"]) for event in story.happened("dropped")] == [(9, 4)] * 2
    assert summary(story.world)["ents"]["red-1-dummy-1"]["at"] is None


def test_a_civilian_flees_from_soldiers_and_a_plain_ent_carries_on():
    rows = [*HALLS[:6], HALLS[6][:12] + "+" + HALLS[6][13:], "      #.......#", "      #########"]
    people = {"shy": {"is": "civilian", "at": [11, 4]}, "bold": {"is": "ent", "at": [13, 1], "do": [{"go_to": [8, 1]}]}}
    story = Watched(siege(rows, red=[], entities=people)).step(10)
    assert at(story, "shy")[1] == 7 and at(story, "bold") == (8, 1)


def test_reinforcements_find_a_tile_in_a_base_that_civilians_fill():
    crowd = {"guest": {"is": "walker", "count": 24, "in": "west"}}
    story = Watched(siege(HALLS, blue=["line_squad"], red=[], entities=crowd))
    assert np.count_nonzero(story.world.table(Fighter)["tile"]) == 5


def test_a_reserve_that_is_placed_by_hand_takes_no_part_until_it_is_due():
    waves = {"battle.forces.blue.reinforcements": {"every": 9, "waves": 1, "sequence": [["assault"]]}}
    timeline = [{"tick": 1, "place": {"who": "blue-2-assault-1", "at": [8, 4]}}]
    world = duel("dummy", timeline=timeline, set=waves).world
    world.step(8)
    assert world.get(world.named("red-1-dummy-1"), Soldier).health == 1000
    world.step(9)
    assert world.get(world.named("red-1-dummy-1"), Soldier).health < 1000


def test_a_steered_soldier_goes_where_it_is_told_with_an_enemy_in_sight():
    story = duel("rifleman", timeline=pinned("blue-1-rifleman-1", [4, 4])).step(3)
    story.world.apply(steer={"who": "blue-1-rifleman-1", "do": "north"})
    assert at(story.step(), "blue-1-rifleman-1") == (4, 3)


def test_a_restored_siege_plays_on_the_same():
    world = commanded("random", "rush", 3)
    world.step(25)
    middle = world.snapshot()
    events, final = world.step(25), world.hash()
    world.restore(middle)
    assert (world.step(25), world.hash()) == (events, final)


def test_all_seven_systems_act_in_the_bundled_siege_under_the_referee():
    acted, planned = set(), {}

    @system(Phase.PLAN, after="bulldozing", before="avoidance")
    def before_foresight(world):
        rows = world.rows(Fighter, Intent, Route)
        planned["rows"], planned["tiles"] = rows[1], world.table(Intent)["tile"][rows[1]]
        if world.table(Intent)["routed"][rows[1]].any():
            acted.add("pathfinding")
        if any(pursuit.rule and world.has(each, Fighter) for each, pursuit in world.query(Pursuit)):
            acted.add("pursuit")
        if {Deed.MOVE, Deed.ATTACK} <= set(world.table(Order)["deed"].tolist()):
            acted.add("squad_tactics")

    @system(Phase.PLAN, after="avoidance", before="resupplying")
    def after_foresight(world):
        if (world.table(Intent)["tile"][planned["rows"]] != planned["tiles"]).any():
            acted.add("avoidance")

    story = Watched(load("siege", plugins=[before_foresight, after_foresight]))
    things = len(list(story.world.query(Item)))
    world = story.finish().world
    taken = {event.details["what"].split("-")[0] for event in story.happened("picked_up", ("blue", "red"))}
    acted |= {"bulldozing"} if "barricade" in taken else set()
    acted |= {"online_search"} if {"ammunition", "medical_kit"} <= taken else set()
    commands = {tuple(event.details["coefficients"]) for event in story.happened("commanded", "blue")}
    acted |= {"nn_command"} if len(commands) > 1 else set()
    assert acted == {
        "pathfinding",
        "bulldozing",
        "pursuit",
        "avoidance",
        "online_search",
        "squad_tactics",
        "nn_command",
    }
    assert type(world.resource(Commanders).minds[0]) is SharedNetwork

    assert summary(world)["winner"] and story.longest_idle < 50
    assert sum(mover.moves > 0 for _, mover, _ in world.query(Mover, Fighter)) >= 40
    assert {shot.start[2] for shot in story.shots} == {0, 1}
    assert len(list(world.query(Item))) == things - len(story.happened("used"))
    assert not any(held.items for each, held in world.query(Inventory) if not world.has(each, Position))


@pytest.mark.parametrize("pair", [("rush", "hold"), ("random", "random"), ("rush", "trained")])
def test_nobody_with_somewhere_to_go_stands_for_long(pair):
    assert Watched(commanded(*pair, 11)).finish().longest_idle < 50
