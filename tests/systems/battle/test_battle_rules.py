import numpy as np
import pytest
from battlefield import fork, kill, lane, play, soldier, squad, zone_of

from entworld.components.battle.plan import Battle
from entworld.components.battle.state import Service, Soldier, SoldierType, Weapon
from entworld.content import load
from entworld.ecs import Refused
from entworld.systems.battle.combat.weapons import soldier_damage
from entworld.systems.nn_command.inspection import view_match
from entworld.systems.reporting.event_text import summary
from entworld.tools.matches import play_matches
from entworld.tools.parallel.recipe import Recipe

STAND = ("hold", "hold")
OBEDIENT = {"damage_dealt": 0.01, "damage_taken": 0, "luck": 0}


def test_an_unopposed_squad_wins_after_four_crossings_of_four_seconds():
    world = load(lane())
    events = play(world)
    assert [(e.tick, e.zone) for e in events if e.kind == "captured"] == [(4, "b"), (8, "c"), (12, "d"), (16, "e")]
    assert [summary(world)[key] for key in ("ticks", "winner", "ending")] == [16, "blue", "base"]


@pytest.mark.parametrize(("size", "seconds"), [(1, 4), (2, 4), (5, 10)])
def test_a_narrow_link_slows_a_large_squad(size, seconds):
    world = load(lane("ab", blue=[["pacifist"] * size], links=[{"between": ["b", "a"], "throughput": 0.5}]))
    play(world)
    assert world.tick == seconds


def test_a_squad_keeps_to_the_pace_of_its_slowest():
    scenario = lane("ab", blue=[["pacifist", "slow"]])
    world = load({**scenario, "prototypes": {"pacifist": soldier(), "slow": soldier(speed=2)}})
    play(world)
    assert world.tick == 10


def test_a_soldier_picks_the_best_weapon_for_the_range():
    armed = SoldierType(weapons={"pistol": Weapon(4, (0, 5), 15), "rifle": Weapon(10, (20, 30), 40)})
    assert soldier_damage(armed, [0, 5, 10, 25, 35, 40, 90]).tolist() == [4, 4, 5, 10, 5, 0, 0]


def test_each_bundled_type_is_alone_the_best_at_some_range():
    types = load("thirteen_roads").resource(Battle).soldier_types
    damage = np.array([soldier_damage(each.type, np.arange(60)) for each in types])
    clear_lead = np.sort(damage, axis=0)[-1] > 1.1 * np.sort(damage, axis=0)[-2]
    assert {types[k].name for k in damage.argmax(axis=0)[clear_lead]} == {"assault", "rifleman", "gunner", "sniper"}


def test_cover_spares_its_share_of_the_damage():
    world = load(lane("ab", [["shooter"] * 2], [["shooter"]], STAND, zones={"b": {"cover": 0.25}}))
    world.step(3)
    assert squad(world, "red-1").health == 100 - 3 * 20 * 0.75
    assert squad(world, "blue-1").health == 200 - 3 * 10
    assert [(shot.side, shot.damage) for shot in view_match(world).shots] == [(0, 15), (1, 10)]
    assert view_match(world).threat.tolist() == [[10, 10], [20, 20]]


def test_a_moving_squad_has_no_cover_and_does_not_fire():
    sheltered = {name: {"cover": 0.5} for name in "abc"}
    world = load(lane("abc", [["shooter"]], [["shooter"]], zones=sheltered, tactics=OBEDIENT))
    world.step(4)  # in range from half way, which is after the second tick
    assert (squad(world, "blue-1").health, squad(world, "red-1").health) == (80, 100)
    world.step()
    assert (squad(world, "blue-1").health, squad(world, "red-1").health) == (75, 95)


def test_two_one_hit_soldiers_both_die():
    world = load(lane("ab", [["one_hit"]], [["one_hit"]], STAND))
    events = world.step()
    assert [e.who for e in events if e.kind == "wiped_out"] == ["blue-1", "red-1"]


def test_damage_falls_on_soldiers_in_proportion_to_their_profiles():
    scenario = lane("ab", [["shooter"] * 10], [["large", "small"]], STAND)
    sturdy = {name: {"SoldierType": {"health": 1e6, "profile": size}} for name, size in (("large", 3), ("small", 1))}
    world = load({**scenario, "prototypes": scenario["prototypes"] | sturdy})
    world.step(200)
    lost = 1e6 - world.table(Soldier)["health"][-2:]
    assert lost.sum() == 200 * 100
    assert lost[0] / lost.sum() == pytest.approx(0.75, abs=0.03)  # three deviations of 2,000 shots


def test_an_enemy_closes_a_zone_until_it_is_dead():
    world = load(lane("abc", red=[["pacifist"]]))
    world.step(30)
    assert zone_of(world, "blue-1") == "b"
    kill(world, "red-1")
    play(world)
    assert summary(world)["winner"] == "blue"


def test_when_both_sides_make_for_one_zone_a_fair_coin_decides():
    scenario = lane("abc", red=[["pacifist"]], commanders=("rush", "rush"), rules={"time_limit": 6})
    series = play_matches(Recipe(scenario), 2000)
    assert series.wins(0) + series.wins(1) == 2000
    assert 0.46 < series.wins(0) / 2000 < 0.54


def test_reinforcements_come_in_sequence_and_wait_for_room():
    scenario = lane(blue=[["pacifist"] * 2], commanders=STAND, zones={"a": {"capacity": 3}})
    scenario["battle"]["forces"]["blue"]["reinforcements"] = {"every": 20, "sequence": [["shooter"], ["pacifist"] * 2]}
    world = load(scenario)
    assert [(e.tick, e.who) for e in world.step(50) if e.kind == "reinforced"] == [(20, "blue-2")]
    kill(world, "blue-1")
    assert [(e.tick, e.who) for e in world.step(5) if e.kind == "reinforced"] == [(51, "blue-3")]
    assert squad(world, "blue-3").size == 2


@pytest.mark.parametrize(("income", "arrivals"), [(0, [20, 40]), (2.5, [13, 23, 33, 43])])
def test_income_brings_waves_sooner_to_the_side_that_holds_more_zones(income, arrivals):
    """Each zone of five that blue leads by gains half a second a second. It takes b at 4 s and c at 8 s, and stays.

    So by t it has gained 2 + (t - 7) s, and a wave that is due at 20 s comes once 2t - 5 is that much.
    """
    scenario = lane(commanders=STAND, rules={"income": income, "time_limit": 50})
    for force in scenario["battle"]["forces"].values():
        force["reinforcements"] = {"every": 20, "sequence": [["pacifist"]]}
    scenario["timeline"] = [{"tick": tick, "post": {"who": "blue-1", "to": to}} for tick, to in ((1, "b"), (5, "c"))]
    came = [(event.who[:3], event.tick) for event in play(load(scenario)) if event.kind == "reinforced"]
    assert [tick for side, tick in came if side == "red"] == [20, 40]
    assert [tick for side, tick in came if side == "blu"] == arrivals


@pytest.mark.parametrize(
    ("commanders", "red", "winner", "ending"),
    [
        (("hold", "rush"), [["pacifist"]], "red", "territory"),
        (STAND, [["pacifist"] * 2], "red", "health"),
        (STAND, [["pacifist"]], None, "draw"),
    ],
)
def test_the_time_limit_decides_on_territory_and_then_on_health(commanders, red, winner, ending):
    world = load(lane(red=red, commanders=commanders, rules={"time_limit": 25}))
    play(world)
    assert [summary(world)[key] for key in ("ticks", "winner", "ending")] == [25, winner, ending]


def test_an_order_reaches_its_own_squad_after_another_has_died():
    world = load(fork(blue=[["pacifist"]] * 3))
    kill(world, "blue-2")
    world.step()
    world.apply(post={"who": "blue-3", "to": "north"})
    world.step(20)
    assert squad(world, "blue-2").service == Service.DEAD
    assert (zone_of(world, "blue-1"), zone_of(world, "blue-3")) == ("west", "north")


def test_the_dead_and_the_distant_cannot_be_posted():
    world = load(fork(blue=[["pacifist"]] * 2))
    kill(world, "blue-2")
    world.step()
    world.apply(post={"who": "blue-2", "to": "north"})
    world.apply(post={"who": "blue-1", "to": "east"})
    assert [e.reason for e in world.step() if e.kind == "refused"] == [
        "blue-2 is not a squad in the field",
        "no road leads from zone west straight to zone east",
    ]


def test_a_soldier_cannot_be_removed_from_under_its_squad():
    world = load(lane())
    with pytest.raises(Refused, match="set its health to 0"):
        world.remove(world.named("blue-1-pacifist-1"))
    play(world)
    assert summary(world)["winner"] == "blue"
