"""Sight: its radius, cones and opaque things, and what ents make of it."""

import random

import pytest
from fights import ENEMY, FACTIONS
from senses import CONE, SCREENS, facing, random_map, seen_by, ticks
from senses_oracle import COMPASS, is_seen, ray_is_clear, within_cone
from stories import Story, ent, walker

from entworld.components import Direction, Facing, Mover, Opaque, Position, Sight
from entworld.content import ContentError
from entworld.systems.perception import can_see, field_of_view
from entworld.systems.space import move, near


@pytest.mark.parametrize("seed", range(12))
def test_sight_agrees_with_rays_and_so_do_the_ents_that_are_noticed(seed):
    rng = random.Random(seed)
    rows, tiles = random_map(rng, ".#+dlbt", (70, 12, 3, 3, 2, 6, 4))
    solid, places = tiles("#dlb"), dict(zip("abcdefgh", rng.sample(sorted(tiles(".")), 8)))
    eyes = {
        name: (rng.randint(1, 9), rng.choice(list(COMPASS)), rng.choice([360, 270, 180, 90, 45, rng.uniform(1, 360)]))
        for name in places
    }
    watchful = {"notice": {"when": {"sees": "furniture"}, "do": [{"wait": 1}]}}
    entities = {
        name: ent(list(places[name]), facing=way, Sight={"radius": radius, "cone": cone}, behaviours=watchful)
        for name, (radius, way, cone) in eyes.items()
    }
    story = Story(rows, entities=entities, **SCREENS).step()
    for name, here in places.items():
        expected = {tile for tile in tiles(".#+dlbt") if is_seen(here, tile, solid, *eyes[name])}
        assert seen_by(story, name) == expected
        company = {other for other, tile in places.items() if tile in expected}
        assert {other for other in places if can_see(story.world, name, other)} == company
        noted = story.world.get(story.world.named(name), Sight).seen_ents.tolist()
        assert {story.world.name_of(each) for each in noted if each} == company - {name}


@pytest.mark.parametrize("radius", [0, 7])
def test_without_cones_sight_is_symmetric(radius):
    rng = random.Random(radius)
    rows, tiles = random_map(rng, ".#+db", (70, 16, 4, 4, 6), size=9)
    entities = {f"{x} {y}": ent([x, y], Sight={"radius": radius}) for x, y in tiles(".+b")}
    world = Story(rows, entities=entities, **SCREENS).world
    sees = {(one, other): can_see(world, one, other) for one in entities for other in entities}
    assert all(sees[one, other] == sees[other, one] for one, other in sees)
    assert 0.1 < sum(sees.values()) / len(sees) < 0.9


def test_with_no_radius_a_cone_and_opaque_things_cut_down_the_room():
    rows = ["......#..", "...b..#..", "......+..", "..b...#.."]
    story = Story(rows, entities={"a": ent([0, 1], Sight={"cone": 90})}, **SCREENS)
    room = {(x, y) for x in range(7) for y in range(4)}
    bushes = {(3, 1), (2, 3)}
    assert seen_by(story, "a") == {
        tile for tile in room if within_cone((0, 1), tile, "east", 90) and ray_is_clear((0, 1), tile, bushes)
    }


@pytest.mark.parametrize("radius", [0, 9])
def test_an_opaque_thing_hides_only_while_it_lies_there(radius):
    watch = {"notice": {"when": {"sees": "b"}, "do": [{"say": "there"}], "repeat": False}}
    entities = {
        "a": ent("A", Sight={"radius": radius}, behaviours=watch),
        "b": ent("B"),
        "smoke": {"is": "bush", "at": "S"},
    }
    story = Story(["A.S.B", "....."], entities=entities, **SCREENS).step(3)
    world = story.world
    assert not story.happened("said") and near(world, world.named("a"), 4, sight=True) == [world.named("smoke")]
    move(world, world.named("smoke"), (2, 1))
    assert ticks(story.step(2), "said") == [4]
    move(world, world.named("smoke"), (3, 0))
    assert not can_see(world, "a", "b")
    world.discard(world.named("smoke"), Opaque)
    assert can_see(world, "a", "b")


def test_an_ent_faces_the_way_that_it_stepped_or_turned():
    steps = {"go_to": "G"}, {"face": "north_west"}, {"face": [0, 2]}, {"face": "south"}
    story = Story(["G.S", "...", "..."], entities={"a": ent("S", *steps, facing="north")})
    assert [facing(story, "a")] + [facing(story.step(), "a") for _ in range(4)] == [
        *("north", "west", "west", "north_west", "south")
    ]
    assert story.ent("a")["ended_at"] == 4


@pytest.mark.parametrize("radius", [0, 6])
def test_wishes_and_memory_obey_the_cone(radius):
    eyes = {"Sight": {"radius": radius, "cone": 90}, "facing": "east"}
    entities = {
        "a": ent("S", {"wait": 6}, {"face": "west"}, {"wait": 1}, wants=["apple"], **eyes),
        "b": ent("T", {"wait": 4}, {"pick_up": "apple"}, **eyes),
    }
    story = Story(["..S..", "...T."], entities=entities, timeline=[{"tick": 2, "spawn": {"is": "apple", "at": [1, 0]}}])
    assert ticks(story.finish(), "picked_up", "a") == [8]
    assert story.ent("b")["reason"] == "not_found"


@pytest.mark.parametrize("radius", [0, 4])
def test_an_ent_with_a_cone_believes_in_what_has_gone_behind_its_back_and_then_finds_another(radius):
    rows = ["...#....", "a.S+....", "...#...."]
    timeline = [{"tick": 1, "remove": "apple-1"}, {"tick": 1, "spawn": {"is": "apple", "at": [4, 0]}}]
    entities = {"a": ent("S", {"fetch": "apple"}, Sight={"radius": radius, "cone": 60})}
    story = Story(rows, entities=entities, timeline=timeline).finish()
    assert story.track("a")[1] == [1, 1, 0] and story.ent("a")["holds"] == ["apple"]


def test_an_ent_that_comes_sideways_to_a_bed_that_it_saw_taken_turns_to_it_and_waits():
    entities = {
        "a": ent("A", {"wait": 1}, {"use": "bed"}, **CONE),
        "b": ent("B", {"use": "bed"}),
        "bed": {"is": "bed", "at": "T"},
    }
    timeline = [{"tick": 3, "place": {"who": "a", "at": "N"}}]
    story = Story(
        ["A.......BTN"], entities=entities, timeline=timeline, prototypes={"bed": {"is": "bed", "Usable": {"ticks": 9}}}
    )
    story.world.get(story.world.named("a"), Sight).radius = 12
    assert [event.who for event in story.finish().happened("used")] == ["b", "a"]


def test_an_ent_looks_round_for_what_cuts_off_a_corner():
    entities = {"a": ent("S", {"go_near": "G"}, facing="west", **CONE)}
    timeline = [{"tick": 1, "set_tile": {"at": [1, 0], "to": "#"}}]
    story = Story(["S.", ".G"], entities=entities, timeline=timeline, map={"moves": 8}).finish(10)
    assert story.at("a") == [0, 1, 0] and story.ent("a")["status"] == "done"


@pytest.mark.parametrize("moves", [4, 8])
def test_a_narrow_cone_learns_what_it_runs_into(moves):
    entities = {"a": ent("S", {"go_to": "G"}, facing="north", Sight={"radius": 3, "cone": 10})}
    timeline = [{"tick": 1, "set_tile": {"at": at, "to": "#"}} for at in ([2, 1], [1, 2])]
    story = Story(["....", ".S..", "....", "...G"], entities=entities, timeline=timeline, map={"moves": moves})
    assert story.finish(30).ent("a")["status"] == "done"


def test_a_pursuer_neither_tracks_nor_catches_behind_its_back():
    def first_steps(hiding_place):
        entities = {"a": ent("S", {"wait": 1}, {"pursue": "b"}, **CONE), "b": ent("B")}
        timeline = [{"tick": 1, "place": {"who": "b", "at": hiding_place}}]
        story = Story(["..S...B", "......."], entities=entities, timeline=timeline).finish()
        assert story.ent("a")["status"] == "done"
        return story.track("a")[:6]

    assert first_steps([1, 0]) == first_steps([0, 1]) == [[x, 0, 0] for x in (2, 2, 3, 4, 5, 6)]


def test_an_ent_with_a_cone_flees_all_the_way_and_looks_back():
    story = Story(
        "B.S" + "." * 14, entities={"a": ent("S", {"flee": "b"}, facing="west", **CONE), "b": ent("B")}
    ).finish()
    assert story.at("a")[0] > 8 and facing(story, "a") == "west"


def test_a_cone_that_is_written_later_takes_effect():
    watch = {"peer": {"while": {"sees": "b"}, "do": [{"wait": 99}]}}
    story = Story("B.S", entities={"a": ent("S", behaviours=watch), "b": ent("B")}).step(2)
    story.world.get(story.world.named("a"), Sight).cone = 90
    assert ticks(story.step(2), "stopped") == [3]
    story.world.get(story.world.named("a"), Facing).direction = Direction.WEST
    assert ticks(story.step(2), "repeated") == [5]


def test_foresight_dodges_only_those_in_the_cone():
    def collisions(cone):
        entities = {
            "a": ent([0, 3], {"go_to": [8, 3]}, Sight={"cone": cone}, Foresight={"penalty": 9}),
            "b": walker([3, 0], {"go_to": [3, 6]}),
        }
        return Story(["." * 9] * 7, entities=entities).finish().world.table(Mover)["overruled"].sum()

    assert collisions(20) > collisions(360) == 0


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"Sight": {"cone": 0}}, "at least 1"),
        ({"facing": "eats"}, "east"),
        ({"faction": "wets"}, "faction 'wets'.*west"),
        ({"behaviours": {"b": {"when": {"hears": "x"}, "do": []}}}, "no Hearing"),
        ({"behaviours": {"b": {"when": {"sees": ENEMY}, "do": []}}}, "no `faction`"),
        ({"behaviours": {"b": {"when": "hurt", "do": []}}}, "no Health"),
        ({"Health": {"points": 0}}, "above 0"),
        ({"do": [{"noise": {"kind": "x", "range": -1}}]}, "at least 0"),
    ],
)
def test_bad_content_is_refused_with_its_cause(keys, complaint):
    with pytest.raises(ContentError, match=complaint):
        Story("S", entities={"a": ent("S") | keys}, factions=FACTIONS)


def test_the_public_queries_check_their_arguments():
    world = Story("Sa", entities={"a": ent("S", holds=["key"])}).world
    assert can_see(world, "a", "apple-1") and not can_see(world, "a", "key-1")
    with pytest.raises(ValueError, match="apple-1 is no ent"):
        field_of_view(world, "apple-1")
    with pytest.raises(LookupError):
        can_see(world, "a", 99)
    world.discard(world.named("a"), Position)
    assert field_of_view(world, "a").shape == (0, 3)
