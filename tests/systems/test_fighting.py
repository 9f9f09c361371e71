"""Factions, blows, health and the steps that fight."""

import pytest
from fights import BOW, ENEMY, FACTIONS, FIGHT, SWORD, fighter, tally
from senses_oracle import ray_is_clear
from stories import Story, ent

from entworld.components import Ammunition, Armed, Facing, Faction, Health, Soldier, Weapon
from entworld.content import ContentError, load, save
from entworld.content.lint.scenario_warnings import warnings_about
from entworld.ecs import Refused
from entworld.systems.siege import shots

ATTACK = {"attack": ENEMY}


def fight(drawing, **entities):
    scenario = {key: entities.pop(key) for key in ("timeline", "units", "prototypes", "map") if key in entities}
    return Story(drawing, entities=entities, factions=FACTIONS, **scenario)


def part(story, name, cls):
    return story.world.get(story.world.named(name), cls)


def hits(story, who="a"):
    return [(event.tick, event.weapon, event.damage) for event in story.happened("hit", who)]


def test_an_attacker_closes_in_and_strikes_until_the_other_dies_and_drops_what_it_held():
    story = fight("A...B", a=fighter("A", "west", ATTACK), b=fighter("B", "east", points=50, holds=["key"])).finish()
    assert hits(story) == [(tick, "sword", 20) for tick in (4, 5, 6)]
    assert [(event.tick, event.who, event.by) for event in story.happened("died")] == [(6, "b", "a")]
    assert story.happened("died")[0].at == [4, 0, 0]
    assert (story.ent("a")["status"], story.ent("a")["ended_at"], story.ent("b")["reason"]) == ("done", 7, "died")
    assert story.at("key-1") == [4, 0, 0] and story.world.try_named("b") is None


def test_the_blows_of_a_tick_land_together():
    story = fight("AB", a=fighter("A", "west", ATTACK), b=fighter("B", "east", ATTACK)).finish()
    assert [(event.tick, event.who) for event in story.happened("died")] == [(5, "a"), (5, "b")]


def test_damage_goes_by_range_units_and_cover():
    def first_blow(drawing, **scenario):
        archer = fighter("A", "west", ATTACK, weapons={"bow": BOW})
        return hits(fight(drawing, a=archer, b=fighter("B", "east"), **scenario).step(9))[0][::2]

    assert first_blow("A....B") == (1, 10)
    assert first_blow("A.....B") == (1, 5)  # half way from its best to its reach
    assert first_blow("A.......B") == (3, 5)
    assert first_blow("A...tB") == (1, 5)
    assert first_blow("At...B") == (1, 10)
    assert first_blow("A.........B", units={"metres_per_tile": 0.5, "seconds_per_tick": 0.25}) == (1, 2.5)


def test_nothing_is_shot_through_a_wall_of_ones_own_room():
    story = fight(
        ["A.#.B", "....."], a=fighter("A", "west", ATTACK, weapons={"bow": BOW}), b=fighter("B", "east")
    ).finish()
    tick = hits(story)[0][0]
    assert tick > 1 and ray_is_clear(tuple(story.track("a")[tick][:2]), (4, 0), {(2, 0)})


def test_shots_take_rounds_then_it_reloads_then_it_draws_its_sword():
    archer = fighter(
        "A", "west", ATTACK, weapons={"bow": BOW, "sword": SWORD}, Ammunition={"rounds": 2}, holds=["quiver"]
    )
    prototypes = {"quiver": {"is": "ammunition", "Supply": {"rounds": 1}}}
    story = fight("A...B", a=archer, b=fighter("B", "east", points=60), prototypes=prototypes).finish()
    assert [each[:2] for each in hits(story)] == [(1, "bow"), (2, "bow"), (4, "bow"), (8, "sword"), (9, "sword")]
    assert part(story, "a", Ammunition).rounds == 0 and story.ent("a")["holds"] == []


@pytest.mark.parametrize(
    "keys", [{"weapons": {}}, {"Armed": False}, {"weapons": {"bow": BOW}, "Ammunition": {"rounds": 1}}]
)
def test_with_no_weapon_that_it_can_use_an_attack_fails(keys):
    story = fight("A.B", a=fighter("A", "west", ATTACK, **keys), b=fighter("B", "east")).finish()
    assert story.ent("a")["reason"] == "unarmed"


def test_new_weapons_count_at_once():
    story = fight("AB", a=fighter("A", "west", ATTACK), b=fighter("B", "east")).step()
    story.world.add(story.world.named("a"), Armed(weapons={"club": Weapon(damage=7, best=(0, 1), reach=1)}))
    assert hits(story.step()) == [(1, "sword", 20), (2, "club", 7)]


def test_a_weapon_is_heard_and_its_victim_turns_to_the_blow():
    archer = fighter("A", "west", ATTACK, weapons={"gun": BOW | {"noise": 6}})
    victim = fighter("B", "east", Sight={"radius": 6, "cone": 90}, behaviours={"fight": FIGHT})
    story = fight("A..B..C.D", a=archer, b=victim, c=ent("C", Hearing={}), d=ent("D", Hearing={})).step(2)
    assert [(event.tick, event.who, event.what) for event in story.happened("heard")] == [(2, "c", "gun")]
    assert [event.tick for event in story.happened("began", "b")] == [2] and story.at("b") == [2, 0, 0]


def test_hostility_is_mutual_and_spares_allies_neutrals_and_those_of_no_faction():
    idle = {"fight": FIGHT}
    entities = {name: fighter([x, 0], name, behaviours=idle) for x, name in enumerate(("neutral", "east"))}
    entities |= {"ally": fighter([2, 0], "east", behaviours=idle), "nobody": ent([3, 0], Health={})}
    story = fight("....", **entities).step(5)
    assert not story.happened("hit")
    story.world.add(story.world.named("neutral"), Faction(name="west"))
    assert {(event.who, event.what) for event in story.step().happened("hit")} == {
        ("neutral", "east"),
        ("east", "neutral"),
    }
    with pytest.raises(Refused, match="faction 'north'"):
        story.world.add(story.world.named("ally"), Faction(name="north"))
    with pytest.raises(ContentError, match=r"faction 'eats'.*east"):
        Story(".", factions={"west": {"hostile": "eats"}, "east": {}})


def test_any_match_can_be_attacked_and_one_out_of_view_is_sought():
    entities = {"b": fighter("B", "neutral"), "c": fighter("C", "east"), "ghost": ent("G", faction="neutral")}
    story = fight(
        ["A.+..#.", "G.#C.+B"], a=fighter("A", "west", {"attack": {"faction": "neutral"}}), **entities
    ).finish()
    assert [event.who for event in story.happened("died")] == ["b"] and story.ent("a")["status"] == "done"


def test_an_attacker_that_loses_its_target_searches_there_and_gives_up():
    def play(hiding_place):
        timeline = [{"tick": 2, "place": {"who": "b", "at": hiding_place}}]
        guard = fighter("A", "west", ATTACK, Sight={"radius": 5, "cone": 90})
        return fight(
            ["A....B#......", "#####.#......", "###H........F"], a=guard, b=fighter("B", "east"), timeline=timeline
        ).finish()

    assert play("H").happened("died")
    lost = play("F")
    assert lost.ent("a")["reason"] == "not_found" and [5, 0, 0] in lost.track("a")


def test_a_long_fight_is_no_loop():
    story = fight("AB", a=fighter("A", "west", ATTACK, Mover={"patience": 0}), b=fighter("B", "east", points=12_000))
    story.world.step(601)
    assert story.ent("a")["status"] == "done"


def test_one_who_walks_past_is_hit_as_it_goes():
    story = fight("AB....", a=fighter("A", "west", ATTACK), b=fighter("B", "east", {"go_to": [5, 0]})).step()
    assert hits(story) == [(1, "sword", 20)] and story.at("b") == [2, 0, 0]


def test_a_steered_ent_strikes_an_enemy_in_its_way():
    story = fight("CAB", a=fighter("A", "west"), b=fighter("B", "east"), c=fighter("C", "west"))
    for way in ("east", "west"):
        story.world.apply(steer={"who": "a", "do": way})
        story.step()
    assert [event.what for event in story.happened("hit")] == ["b"]


def test_an_ent_flees_when_hurt_heals_and_comes_back():
    behaviours = {
        "fight": FIGHT,
        "run": {"while": {"hurt": 0.5}, "priority": 90, "do": [{"flee": ENEMY}, {"wait": 999}]},
    }
    coward = fighter("A", "west", behaviours=behaviours | {"back": {"do": [{"go_to": "A"}]}})
    coward["Health"] = {"points": 100, "regenerates": 1}
    timeline = [{"tick": 3, "change_health": {"who": "a", "by": -70}}]
    story = fight("BA..+......", a=coward, b=fighter("B", "east", points=1000), timeline=timeline).step(40)
    turns = [(event.tick, event.kind) for event in story.events if event.details.get("behaviour") == "run"]
    assert turns == [(3, "began"), (23, "stopped")]  # 30 points, and one more at the end of each tick
    assert max(story.track("a"))[0] > 4 and hits(story)[2][0] > 23


def test_supplies_heal_up_to_full_health_and_food_can_be_one():
    prototypes = {"herb": {"is": "apple", "Supply": {"health": 15}}}
    patient = ent("A", {"wait": 3}, {"use": "herb"}, {"use": "herb"}, Health={"points": 40, "full": 100})
    story = fight(
        "AB",
        a=patient | {"holds": ["medical_kit", "herb", "herb"]},
        b=ent("B", {"use": "herb"}, holds=["herb"]),
        prototypes=prototypes,
    )
    assert [event.health for event in story.finish().happened("healed")] == [80, 95, 100]
    assert story.ent("a")["holds"] == story.ent("b")["holds"] == []


def test_writing_no_health_kills():
    story = fight("A", a=ent("A", Health={}))
    part(story, "a", Health).points -= 500
    assert [event.by for event in story.step().happened("died")] == [None]


RANGE = ["........#...", "B.......#...", "......A.....", "....t......."]


def test_cover_is_a_wall_or_with_shoots_furniture_that_it_can_fire_over():
    def cover(**arguments):
        archer = fighter("A", "west", {"take_cover": arguments}, weapons={"bow": BOW}, facing="south")
        return fight(RANGE, a=archer, b=fighter("B", "east")).finish()

    hidden, firing = cover(), cover(shoots=True)
    assert not ray_is_clear(tuple(hidden.at("a")[:2]), (0, 1), {(8, 0), (8, 1)}) and hidden.ent("a")["moves"] <= 4
    assert firing.at("a") == [5, 3, 0] and part(firing, "a", Facing).direction.name == "WEST"
    assert cover(range=1).ent("a")["reason"] == "not_found"


def test_cover_is_taken_from_an_unseen_shooter_and_chosen_by_belief():
    def play(*timeline):
        duck = {"duck": {"when": "hurt", "do": ["take_cover"], "repeat": False}}
        archer = fighter("B", "east", ATTACK, weapons={"bow": BOW | {"best": [0, 9], "reach": 9}})
        story = fight(
            RANGE, a=fighter("A", "west", Sight={"radius": 1}, behaviours=duck), b=archer, timeline=list(timeline)
        )
        return story.step(4).track("a")

    assert play()[-1] != [6, 2, 0]
    assert (
        play({"tick": 1, "set_tile": {"at": [4, 2], "to": "."}}, {"tick": 1, "set_tile": {"at": [8, 0], "to": "."}})
        == play()
    )


def test_whoever_is_made_first_has_no_edge_in_a_mirrored_fight():
    """An even fight gives one side fewer than 5 of 24 once in 650 times. `fights.py` plays thousands."""
    assert 5 <= tally(12, "west first")["west"] + tally(12, "east first", 100)["east"] <= 19


def test_soldiers_have_the_same_components_and_fight_a_third_faction():
    rifle = {"SoldierType": {"health": 80, "weapons": {"rifle": {"damage": 10, "best": [0, 20], "reach": 20}}}}
    prototypes = {"private": rifle, "lone": {"soldiers": ["private"]}}
    forces = {
        side: {"base": base, "commander": "hold", "squads": ["lone"]} for side, base in (("blue", "A"), ("red", "B"))
    }
    wolf = fighter([0, 0], "wolves", ATTACK, weapons={"teeth": {"damage": 5, "best": [0, 4], "reach": 4}}, points=95)
    story = Story(
        ["....#....#....", ".A..#....+..B.", "....#....#....", "....+....#...."],
        prototypes=prototypes,
        entities={"wolf": wolf},
        factions={"wolves": {"hostile": "blue"}},
        battle={"forces": forces},
    )
    soldier = "blue-1-private-1"
    while not story.happened("died") and story.world.tick < 40:
        fired = shots(story.step().world)
    bites = len(story.happened("hit", "wolf"))
    assert [event.who for event in story.happened("died")] == ["wolf"] and len(fired) == 1 and bites
    assert part(story, soldier, Soldier).health == part(story, soldier, Health).points == 80 - 5 * bites
    assert (part(story, soldier, Faction).name, part(story, soldier, Ammunition).rounds) == ("blue", 10)
    part(story, soldier, Health).points = 33
    assert part(story.step(), soldier, Soldier).health == 33
    part(story, soldier, Soldier).health = 0
    assert story.step().happened("died", soldier) and part(story, soldier, Health).points == 0


def test_the_heist_goes_on_alike_from_a_save_at_any_time(tmp_path):
    whole = load("heist", seed=1)
    whole.step(90)
    world = load("heist", seed=1)
    for tick in range(90):
        if tick in (30, 48):
            save(world, tmp_path / "heist.save")
            world = load(tmp_path / "heist.save")
        elif tick % 3:
            world.restore(world.snapshot())
        world.step()
    assert world.hash() == whole.hash()


def test_in_the_heist_the_watch_fights_the_dead_and_the_thief_can_get_away():
    def gets_away(seed):
        events = load("heist", seed=seed).step(160)
        assert {"ghoul" in event.who for event in events if event.kind == "hit"} == {True, False}
        deeds = [each for each in events if each.who == "thief" and each.kind in ("picked_up", "left")]
        return [each.details.get("what", "left") for each in deeds] == ["key", "jewel", "left"]

    assert any(map(gets_away, range(4)))


def test_a_steered_thief_who_stands_before_the_sentry_is_slain():
    world = load("heist")
    world.apply(steer={"who": "thief"}, place={"who": "thief", "at": [13, 7]})
    events = world.step(20)
    assert [event.by for event in events if event.kind == "died" and event.who == "thief"] == ["sentry"]


def test_check_warns_of_attacks_without_weapons_of_no_enemies_and_of_misspelt_sounds():
    listening = {"b": {"when": {"hears": "whistel"}, "do": []}, "c": {"when": {"hears": "thunder"}, "do": []}}
    entities = {"a": fighter("A", "west", ATTACK, Armed=False), "b": fighter("B", "neutral", ATTACK)}
    story = fight("ABC", **entities, c=ent("C", {"noise": "whistle"}, Hearing={}, behaviours=listening))
    assert [each.message.partition(";")[0] for each in warnings_about(story.world)] == [
        "a has no weapon, so its attack fails",
        "nobody is hostile to neutral",
        "nothing here makes the sound 'whistel'",
    ]


def test_the_colony_beats_off_its_raid_and_goes_back_to_work():
    events = load("colony", set={"raid_at": 2, "raiders": 2, "settlers": 8}).step(70)
    deaths = [event for event in events if event.kind == "died"]
    assert sorted(event.who for event in deaths) == ["raider-1", "raider-2"]
    assert any(
        event.kind == "resumed" and event.behaviour == "shift" for event in events if event.tick > deaths[-1].tick
    )
