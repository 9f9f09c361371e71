"""Spawning, removing, map edits, snapshots, saves and ticks in any order, with the referee watching."""

import os
import random
import tempfile
from pathlib import Path

from buildings import building
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from stories import Story

from entworld.components import Terrain
from entworld.content import ContentError, load, save
from entworld.content.saves.save_checks import check_state
from entworld.tools.embedding import tiles
from entworld.tools.trace import frame

DICE = st.integers(0, 2**32).map(random.Random)
SHY = {"when": [{"sees": "walker"}, {"chance": 0.5}], "priority": [30, {"need": "rest"}], "do": [{"flee": "walker"}]}
KINDS = [
    {"is": "walker"},
    {"is": "walker", "Mover": {"yields": False, "speed": 0.4}},
    {"is": "ent", "wants": ["flute"], "holds": ["key", "apple"]},
    {"is": "ent", "Planner": {"precision": "remembered"}, "Inventory": {"capacity": 1}},
    {"is": "ent", "Sight": {"radius": 2}, "Planner": {"precision": "estimate"}},
    {"is": "ent", "knows": []},
    {"is": "ent", "needs": {"rest": {}}, "behaviours": {"shy": SHY}},
]
THINGS = ["crate", "bucket", "table", "apple", "flute", "key", {"is": "chest", "holds": ["apple"]}]


def some_step(dice, spots, ents):
    at, who, what = dice.choice(spots), dice.choice(ents), dice.choice(["apple", "flute", "crate", "chest"])
    steps = [{name: at} for name in ("go_to", "go_near")] + [{name: who} for name in ("pursue", "follow", "flee")]
    steps += [{name: what} for name in ("fetch", "pick_up", "approach", "open", "use", "use_each", "want")]
    steps += ["tour", "wander", "put_down", {"wait_for": {"event": "entered", "anyone": True}}]
    steps += [{"patrol": [at, dice.choice(spots)]}, {"deliver": {"what": what, "into": who}}]
    step = dice.choice(steps)
    return dice.choice([step, step, {"try": {"do": [step], "else": ["leave"]}}, {"repeat": [step, {"wait": 1}]}])


class AnySequence(RuleBasedStateMachine):
    @initialize(dice=DICE)
    def begin(self, dice):
        floors, stairs = building(dice, floors=2, across=2, down=2)
        self.spots = Story(*floors, map={"stairs": stairs}).plan.open_tiles()
        ents = {f"e{n}": {**kind, "at": at} for n, (kind, at) in enumerate(zip(KINDS, dice.sample(self.spots, 7)))}
        story = Story(*floors, map={"stairs": stairs}, entities=ents, seed=dice.randrange(99))
        self.world, self.referee, self.ents = story.world, story.referee, list(ents)
        self.snapshots, self.names = [], set(self.world.names())
        for name in ents:
            self.world.apply(order={"who": name, "do": [some_step(dice, self.spots, self.ents)]})

    def start_watching_anew(self):
        self.referee.before, self.names = {}, set(self.world.names())
        self.referee.check(frame(self.world, []))

    @rule(ticks=st.integers(1, 12))
    def tick(self, ticks):
        for _ in range(ticks):
            events = self.world.step()
            walls = tiles(self.world).terrain == Terrain.WALL
            self.referee.plan.tiles = {(x, y, z): ".#"[int(walls[z, y, x])] for x, y, z in self.referee.plan.tiles}
            self.referee.check(frame(self.world, events))
        self.names = set(self.world.names())

    @rule(dice=DICE)
    def order(self, dice):
        steps = [some_step(dice, self.spots, self.ents) for _ in range(2)]
        self.world.apply(order={"who": dice.choice(self.ents), "do": steps, "queue": dice.random() < 0.3})

    @rule(dice=DICE)
    def spawn(self, dice):
        kind = dice.choice([*THINGS, *({**each, "do": [some_step(dice, self.spots, self.ents)]} for each in KINDS)])
        keys = dict(kind) if isinstance(kind, dict) else {"is": kind}
        try:
            made = self.world.spawn(keys.pop("is"), at=dice.choice(self.spots), **keys)
        except ContentError:
            return  # the invariant sees that nothing is left of it
        assert self.world.name_of(made) not in self.names
        assert self.names < set(self.world.names())
        self.names = set(self.world.names())

    @precondition(lambda self: self.names)
    @rule(dice=DICE)
    def remove(self, dice):
        name = dice.choice(sorted(self.names))
        self.world.remove(self.world.named(name))
        self.names.remove(name)

    @rule(dice=DICE)
    def edit_the_map(self, dice):
        door = {"tile": "door", "locked": dice.random() < 0.5, "key": "key"}
        at = dice.choice(sorted(self.referee.plan.tiles))
        self.world.apply(set_tile={"at": at, "to": dice.choice([".", "~", "#", door])})

    @rule(dice=DICE)
    def place(self, dice):
        self.world.apply(place={"who": dice.choice(self.ents), "at": dice.choice(self.spots)})

    @rule()
    def take_a_snapshot_and_see_its_future(self):
        snapshot = self.world.snapshot()
        self.snapshots.append((snapshot, self.world.step(5), self.world.hash()))
        self.world.restore(snapshot)

    @precondition(lambda self: self.snapshots)
    @rule(dice=DICE)
    def go_back_to_the_same_future(self, dice):
        snapshot, events, ending = dice.choice(self.snapshots)
        self.world.restore(snapshot)
        assert (self.world.step(5), self.world.hash()) == (events, ending)
        self.start_watching_anew()

    @rule()
    def go_on_from_a_save(self):
        with tempfile.TemporaryDirectory() as folder:
            save(self.world, Path(folder, "now.save"))
            opened = load(Path(folder, "now.save"))
        assert (opened.step(3), opened.hash()) == (self.world.step(3), self.world.hash())
        self.world = opened
        self.start_watching_anew()

    @invariant()
    def the_books_agree(self):
        assert set(self.world.names()) == self.names
        check_state(self.world, self.world.snapshot())


TestAnySequence = AnySequence.TestCase
TestAnySequence.settings = settings(
    max_examples=int(os.environ.get("FUZZ_ROUNDS", "8")),
    stateful_step_count=40,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
