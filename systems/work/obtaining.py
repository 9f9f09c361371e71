"""Steps that make a plan through recipes, containers and keys, follow it, and plan again when they learn better."""

from collections import Counter
from dataclasses import dataclass
from typing import ClassVar

from ...components.matches import Match
from ...components.minds import Frame
from ...components.things import Inventory
from ...ecs import Entity, PrototypeName, field
from ...ecs.registry import bare
from ...ecs.state.freezing import clone
from ..belongings import values
from ..brain import Actor, Outcome, behaviour
from ..brain.behaviours import part
from ..brain.headway import NO_PROGRESS
from ..contents import has_room
from ..handling import hands_for_use, ingredients, keep
from ..needs import need_of
from ..steps.putting import PutDown
from ..steps.searching import Seeking
from .chains import TooManyStates
from .legs import KNOWS_BETTER, Gather, Lookout, Operate, TurnKey
from .planning import Leg, Planning
from .recipes import Kind, kind_of
from .stocktaking import Stocktaking
from .verdicts import Inquest, Verdict

MOST_MISHAPS, MOST_SECOND_THOUGHTS, SPARE_ERRANDS = 30, 8, 20
_CHANGE_ITS_BELIEFS = ("not_found", "missing", "owned")


class _DryRun(Actor):
    """An ent that only thinks a step through, while another one runs."""

    def note_progress(self) -> None:
        pass


@dataclass(kw_only=True)
class Planned(Seeking):
    plan: list[Leg] = field(factory=list, internal=True)
    lookout: Lookout = field(factory=Lookout, internal=True)
    second_thoughts: int = field(default=0, internal=True)
    mishaps: int = field(default=0, internal=True)
    errands: int = field(default=0, internal=True, doc="For the present leg.")
    most_in_hand: int = field(default=0, internal=True, doc="Of what that takes.")
    going_for: Kind | None = field(default=None, internal=True)
    shunned: dict[Kind, str] = field(factory=dict, internal=True, doc="What it has failed at, with the reason.")
    shut: list[int] = field(factory=list, internal=True, doc="Doors that it has failed to unlock.")
    tours: ClassVar[bool] = True

    def consider(self, known: Stocktaking) -> None:
        raise NotImplementedError

    def make_plan(self, me: Actor, planning: Planning) -> list[Leg] | None:
        raise NotImplementedError

    def verdict(self, inquest: Inquest) -> Verdict:
        raise NotImplementedError

    def start(self, me: Actor) -> Outcome:
        if self.mishaps > MOST_MISHAPS:
            return me.fail(NO_PROGRESS)
        known = Stocktaking(me, self.shunned, self.shut)
        self.consider(known)
        planning = Planning(known)
        try:
            self.plan = self.make_plan(me, planning) or []
            if not self.plan and (outcome := self.look_further(me, tours=self.tours)):
                return outcome
            self.plan = self.plan or self._way_to_a_container(me, known) or []
        except TooManyStates:
            return me.fail("too_complex")
        if not self.plan:
            return self._fail(planning)
        self.errands, self.lookout = 0, self._lookout(me, planning)
        return self.go_on(me)

    def foreseen_failure(self, me: Actor) -> Outcome | None:
        copy, thinker = clone(self), _DryRun(me.world, me.entity)
        thinker.frame = Frame(copy)
        outcome = Outcome() if copy.achieved(thinker) else copy.start(thinker)
        return outcome if outcome.failure else None

    def _way_to_a_container(self, me: Actor, known: Stocktaking) -> list[Leg] | None:
        closed = self.left_to_open(me) if self.can_search(me) else []
        doors = sorted({door for tile, _ in closed for door in known.doors_before(tile)})
        known.consider(())
        return Planning(known).to_unlock(doors) if doors else None

    def _fail(self, planning: Planning) -> Outcome:
        if self.shunned:
            kind, reason = next(reversed(self.shunned.items()))
            return Outcome(failure=reason, lacking=str(kind.match))
        reason, what = self.verdict(Inquest(planning))
        return Outcome(failure=reason, lacking=what)

    def _lookout(self, me: Actor, planning: Planning) -> Lookout:
        """For what it means to make, and if it needs a key, for all else that it takes."""
        kinds = [kind for leg in self.plan[:-1] if leg.tool for kind in planning.products(leg.tool)]
        if any(leg.door for leg in self.plan):
            kinds += [kind for leg in self.plan for kind in (*leg.takes, leg.tool) if kind]
        words = [word for word in planning.known.words if ":" in word and any(kind.is_a(word) for kind in kinds)]
        words += [kind.lineage[0] for kind in kinds if kind.recipe and kind.lineage]
        lookout = Lookout(list(dict.fromkeys(words)) if self.second_thoughts < MOST_SECOND_THOUGHTS else [])
        lookout.noted = [*lookout.in_view(me), *me.held()]
        return lookout

    # Following it

    def go_on(self, me: Actor) -> Outcome:
        leg, self.errands, self.going_for = self.plan[0], self.errands + 1, None
        if self.errands > 3 * len(leg.takes) + len(me.held()) + SPARE_ERRANDS:
            return me.fail(NO_PROGRESS)
        self.lookout.noted += [each for each in me.held() if each not in self.lookout.noted]
        lacking, needed, spare = self._sort_belongings(me, leg)
        if len(needed) > self.most_in_hand:
            self.most_in_hand = len(needed)
            me.note_progress()
        if lacking and has_room(me.world, me.entity):
            self.going_for = lacking[0]
            return self._run(me, Gather(lacking[0].match, kind=lacking[0], lookout=self.lookout))
        if in_the_way := spare[:1] if lacking else self._in_the_way_of_use(me, leg, needed, spare):
            return self._run(me, PutDown(only=in_the_way[0]))
        if lacking:
            return me.fail("hands_full")
        if leg.door:
            return me.call(TurnKey(leg.door), then=self.next_leg, otherwise=self.mend)
        if not leg.tool:
            return me.done()
        self.going_for, is_last = leg.tool, len(self.plan) == 1
        use = Operate(leg.tool.match, kind=leg.tool, lookout=self.lookout)
        return me.call(use, then=None if is_last else self.next_leg, otherwise=self.mend)

    def _run(self, me: Actor, errand: Gather | PutDown) -> Outcome:
        return me.call(errand, then=self.go_on, otherwise=self.mend)

    def hands_needed(self, me: Actor) -> int:
        if not self.plan:
            return 0
        leg = self.plan[0]
        lacking = Counter(leg.takes) - Counter(kind_of(me.world, each) for each in me.held())
        made = len(leg.tool.recipe.yields) if leg.tool and leg.tool.recipe else 0
        return lacking.total() + max(made - len(leg.takes), 0)

    def _sort_belongings(self, me: Actor, leg: Leg) -> tuple[list[Kind], list[Entity], list[Entity]]:
        """What it lacks for a leg, what it holds for it, and the rest in the order in which it would do without."""
        lacking, needed, spare = list(leg.takes), [], []
        for thing in me.held():
            if (kind := kind_of(me.world, thing)) in lacking:
                lacking.remove(kind)
                needed.append(thing)
                keep(me.world, thing)
            else:
                spare.append(thing)
        if len(spare) > 1:
            for_later, worth = (
                [kind for each in self.plan for kind in (*each.takes, each.tool)],
                values(me.world, me.entity),
            )
            spare.sort(key=lambda each: (kind_of(me.world, each) in for_later, worth[each]))
        return lacking, needed, spare

    def _in_the_way_of_use(self, me: Actor, leg: Leg, needed: list[Entity], spare: list[Entity]) -> list[Entity]:
        """What the use would consume in place of what was meant, or else what takes up a hand that it fills."""
        if not (leg.tool and (recipe := leg.tool.recipe)):
            return []
        world, (consumed, missing) = me.world, ingredients(me.world, me.entity, recipe.consumes)
        if missing or Counter(kind_of(world, each) for each in consumed) != Counter(leg.takes):
            return [each for each in consumed if each not in needed]
        tool = next((each for each in spare if kind_of(world, each) == leg.tool), None)
        hands = hands_for_use(world, me.entity, tool) if tool else len(recipe.yields) - len(recipe.consumes)
        return [] if has_room(world, me.entity, hands) else spare

    def next_leg(self, me: Actor) -> Outcome:
        del self.plan[0]
        self.errands = self.most_in_hand = 0
        me.note_progress()
        return self.go_on(me) if self.plan else self.start(me)

    def mend(self, me: Actor) -> Outcome:
        if me.failure == KNOWS_BETTER:
            self.second_thoughts += 1
            return self.start(me)
        self.mishaps += 1
        if self.going_for and me.failure not in _CHANGE_ITS_BELIEFS:
            self.shunned[self.going_for] = me.failure or "blocked"
        elif not self.going_for and me.failure == "full":  # there is nowhere to put a thing down
            return me.fail("hands_full")
        elif not self.going_for and self.plan[0].door:
            self.shut.append(self.plan[0].door)
        return self.start(me)

    def retry(self, me: Actor) -> Outcome:
        self.mishaps += 1
        return self.start(me)


@dataclass(kw_only=True)
class Providing(Planned):
    def wanted(self) -> list[str]:
        raise NotImplementedError

    def consider(self, known: Stocktaking) -> None:
        known.consider(self.wanted())

    def make_plan(self, me: Actor, planning: Planning) -> list[Leg] | None:
        return planning.to_hold(self.wanted())

    def verdict(self, inquest: Inquest) -> Verdict:
        return inquest.why_not(self.wanted())


@part
class Provide(Providing):
    """Makes sure that all these can be had, and takes up as many as it can carry. It does not tour the rooms."""

    prototypes: list[str]
    tours: ClassVar[bool] = False

    def wanted(self) -> list[str]:
        return self.prototypes


@behaviour
class Obtain(Providing):
    """Get hold of such a thing by the cheapest chain of fetching, using and unlocking that the ent knows of.

    It puts down what it must to free a hand. If it knows of no chain, a `Searcher` opens containers and tours rooms.

    Done when it holds `count` of them. Fails with `missing`, `no_route`, `owned` or `hands_full` and the thing at fault
    as `what`, with `cycle` if every recipe leads back to itself, with `too_complex` if the search for a plan was cut
    off, or with `blocked`.
    """

    what: PrototypeName
    count: int = field(default=1, min=1, max=1000, doc="How many it must hold.")

    def wanted(self) -> list[str]:
        return [self.what] * self.count

    def achieved(self, me: Actor) -> bool:
        return len(me.held(Match(self.what))) >= self.count

    def start(self, me: Actor) -> Outcome:
        if self.count > (me.world.try_get(me.entity, Inventory) or Inventory(capacity=0)).capacity:
            return Outcome(failure="hands_full", lacking=bare(self.what))
        return super().start(me)


@behaviour
class Satisfy(Planned):
    """Lower a need by the known `Usable` that takes the most off it for the time spent, and obtain what that takes.

    Done when it has used one. Fails as `obtain` does, or with `not_found` if it knows of nothing that helps.
    """

    need: str

    def consider(self, known: Stocktaking) -> None:
        known.consider((), self.need)

    def make_plan(self, me: Actor, planning: Planning) -> list[Leg] | None:
        return planning.to_relieve(self.need, need_of(me.world, me.entity, self.need).level(me.world.tick))

    def verdict(self, inquest: Inquest) -> Verdict:
        return inquest.why_no_relief(self.need)
