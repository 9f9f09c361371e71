"""How behaviours start and stop, and what the timeline does to minds."""

import pytest
from commands import entworld
from stories import Story, ent, walker

from entworld.components import Needs
from entworld.content import ContentError
from entworld.ecs import Action, action
from entworld.systems.brain import Behaviour, behaviour


def ticks_of(story, kind):
    return [event.tick for event in story.happened(kind)]


def test_during_wraps_round_within_a_cycle():
    night = {"when": {"during": {"from": 22, "to": 6, "cycle": 24}}, "do": [{"emit": "dark"}]}
    story = Story(".", entities={"e": ent([0, 0], behaviours={"night": night})}).step(60)
    assert ticks_of(story, "dark") == [tick for tick in range(1, 61) if tick % 24 >= 22 or tick % 24 <= 6]
    with pytest.raises(ContentError, match="from 22 to 6 is never; to wrap round"):
        Story(
            ".", entities={"e": ent([0, 0], behaviours={"night": night | {"when": {"during": {"from": 22, "to": 6}}}})}
        )


def test_while_stops_a_behaviour_as_soon_as_it_no_longer_holds():
    shift = {"while": {"during": {"from": 3, "to": 6, "cycle": 20}}, "do": [{"go_to": [30, 0]}]}
    story = Story("." * 31, entities={"e": ent([0, 0], {"wait": 40}, behaviours={"shift": shift})}).finish()
    assert (ticks_of(story, "began"), ticks_of(story, "stopped"), story.at("e")) == ([3, 23], [7, 27], [8, 0, 0])


def test_while_also_stops_one_that_is_interrupted():
    behaviours = {
        "shift": {"while": {"during": {"to": 5}}, "do": [{"go_to": [9, 0]}]},
        "alarm": {"when": {"during": {"from": 3, "to": 3}}, "priority": 90, "do": [{"wait": 9}]},
    }
    story = Story("." * 10, entities={"e": ent([0, 0], behaviours=behaviours)}).step(20)
    assert (ticks_of(story, "stopped"), ticks_of(story, "resumed"), story.at("e")) == ([6], [], [2, 0, 0])


@behaviour
class Watch(Behaviour):
    inner: bool = False

    def start(self, me):
        return me.wait(10) if self.inner else me.call({"watch": True})

    def stopped(self, me, why):
        me.emit("told", why=why, inner=self.inner, room=me.room)


ALARM = {"alarm": {"when": {"during": {"from": 3, "to": 3}}, "do": [{"wait": 4}]}}


@pytest.mark.parametrize(
    ("keys", "action", "why"),
    [
        ({"behaviours": ALARM}, None, "interrupted"),
        ({}, {"steer": {"who": "e"}}, "interrupted"),
        ({}, {"order": {"who": "e", "do": []}}, "cancelled"),
        ({}, {"remove": "e"}, "removed"),
        ({"behaviours": ALARM}, {"remove": "e"}, "interrupted"),
        ({}, None, None),
    ],
)
def test_a_behaviour_is_told_once_that_it_was_stopped(keys, action, why):
    timeline = [{"tick": 5, **action}] if action else []
    story = Story(".", entities={"e": ent([0, 0], "watch", **keys)}, timeline=timeline, plugins=[Watch]).step(20)
    told = [(event.details["why"], event.details["inner"]) for event in story.happened("told")]
    assert told == ([(why, True), (why, False)] if why else [])


@behaviour
class Brake(Behaviour):
    stopped: bool
    ticks: int

    def start(self, me):
        return me.wait(self.ticks)


@behaviour
class Halt(Behaviour):
    def start(self, me):
        return me.wait(9, then=self.stopped)

    def stopped(self, me):
        return me.call({"say": "halted"})


def test_a_behaviour_may_have_its_own_field_or_method_called_stopped():
    for step in ({"brake": {"stopped": True, "ticks": 9}}, "halt"):
        story = Story(".", entities={"e": ent([0, 0], step, behaviours=ALARM)}, plugins=[Brake, Halt]).finish()
        assert story.ent("e")["status"] == "done" and len(story.happened("said")) == (step == "halt")


def hungry():
    meal = {"when": {"need": {"hunger": 60}}, "repeat": False, "do": [{"emit": "hungry"}]}
    return {"e": ent([0, 0], needs={"hunger": {"rate": 0.1}}, behaviours={"meal": meal})}


@pytest.mark.parametrize("how", ["write", "write, then restore", "apply", "timeline"])
def test_a_need_goes_on_from_its_level_when_its_rate_changes(how):
    change = {"set_need": {"who": "e", "need": "hunger", "rate": 1}}
    story = Story(".", entities=hungry(), timeline=[{"tick": 100, **change}] * (how == "timeline")).step(100)
    if how == "apply":
        story.world.apply(**change)
    elif how != "timeline":
        need = story.world.get(story.world.named("e"), Needs).entries["hunger"]
        need.rate = 1
        assert need.level(100) == pytest.approx(10)
        if "restore" in how:
            story.world.restore(story.world.snapshot())
    assert ticks_of(story.step(100), "hungry") == [150]


def test_set_need_sets_a_level_and_refuses_an_unknown_need():
    timeline = [{"tick": 5, "set_need": {"who": "e", "need": need, "level": 59}} for need in ("hunger", "hungry")]
    story = Story(".", entities=hungry(), timeline=timeline).step(30)
    assert ticks_of(story, "hungry") == [15] and "did you mean" in story.happened("refused")[0].details["reason"]


@pytest.mark.parametrize(("priority", "arrival"), [({}, 24), ({"priority": 60}, 5)])
def test_an_order_outranks_a_when_behaviour_only_by_its_priority(priority, arrival):
    nap = {"nap": {"when": {"during": {"to": 1}}, "do": [{"wait": 20}]}}
    timeline = [{"tick": 2, "order": {"who": "e", "do": [{"go_to": [4, 0]}], **priority}}]
    assert (
        Story(".....", entities={"e": ent([0, 0], behaviours=nap)}, timeline=timeline).finish().ent("e")["ended_at"]
        == arrival
    )


@pytest.mark.parametrize("kind", [ent, walker])
@pytest.mark.parametrize(
    ("step", "name", "x"),
    [("go_to", "apple-1", 6), ("go_near", "apple-1", 5), ("go_to", "bob", 8), ("go_to", "table-1", 9)],
)
def test_going_to_an_entity_by_its_name(kind, step, name, x):
    entities = {"e": kind([0, 0], {step: name}), "bob": walker([7, 1], {"go_to": [9, 0]}, {"wait": 20}, "leave")}
    story = Story(["...+..a...t", "...#......#"], entities=entities if name == "bob" else {"e": entities["e"]}).finish()
    assert (story.ent("e")["status"], story.at("e")) == ("done", [x, 0, 0]) or (name, story.at("e")) == (
        "bob",
        [9, 1, 0],
    )
    assert not story.happened("caught")


def test_a_place_comes_before_an_entity_and_a_typo_is_met_with_both():
    entities = {"P": walker([4, 0]), "e": ent([2, 0], {"go_to": "P"})}
    assert Story("P....", entities=entities).finish().at("e") == [0, 0, 0]
    with pytest.raises(ContentError, match=r"did you mean.*anna"):
        Story("...", entities={"anna": walker([2, 0]), "e": ent([0, 0], {"go_to": "ana"})})


@action("explode")
class Explode(Action):
    def perform(self, world):
        raise ZeroDivisionError


def test_an_action_that_raises_loses_no_other():
    timeline = [
        {"tick": 1, "spawn": {"is": "walker", "at": [0, 0]}},
        {"tick": 1, "explode": {}},
        {"tick": 1, "remove": "e"},
    ]
    world = Story("..", entities={"e": ent([0, 0])}, timeline=timeline, plugins=[Explode]).world
    world.apply(spawn={"is": "apple", "at": [1, 0]})
    with pytest.raises(ZeroDivisionError):
        world.step()
    world.step(2)
    assert sorted(world.names()) == ["apple-1", "walker-1"]


@pytest.mark.parametrize("command", ["run", "check", "explain"])
def test_escape_codes_reach_the_terminal_as_text(tmp_path, command):
    scenario = tmp_path / "rude.yaml"
    sealed = {"run": "", "check": ', "\\e[2Jlost": {is: ent}', "explain": ""}[command]
    scenario.write_text(
        'description: "\\e[2J"\nmap: {floors: {ground: ".."}}\nprototypes: {"p\\e[2J": {is: ent}}\n'
        f'entities: {{"\\e[2J": {{is: ent, at: [0, 0], do: [{{say: "\\e[2J\\r\\x9b\\a"}}]}}{sealed}}}\n'
    )
    result = entworld(command, scenario, *(["p\x1b[2J"] if command == "explain" else []))
    shown = result.out + result.err
    assert "[2J" in shown and not set(shown) & set("\x1b\r\x9b\a")
