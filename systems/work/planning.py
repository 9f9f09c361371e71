"""Makes a plan from what an ent believes: what to use and to unlock, in which order, and what to hold for each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...components.motion import FAR, Mover
from ...components.things import Inventory
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import field
from ...ecs.fields import NO_ENTITY
from ..steps.choosing import reach_of
from .chains import Move, Supply, Token, find_chains
from .recipes import Kind, identity_of_new, kind_of
from .stocktaking import Stocktaking


@dataclass(slots=True)
class Leg:
    """Get these things in hand, and then use a tool or unlock a door, if there is one."""

    takes: list[Kind] = field(factory=list)
    tool: Kind | None = None
    door: int = NOWHERE


class _Deed(NamedTuple):
    """The meaning of a move that becomes a leg."""

    in_hand: tuple[Token, ...]
    tool: Kind | None = None
    door: int = NOWHERE


_RELIEF = ("relief",)


class Planning:
    """The tokens are kinds of thing, words that several kinds fit, open doors, and things that are locked away."""

    def __init__(self, known: Stocktaking) -> None:
        self.known, self._world = known, known.world
        self.capacity = (known.world.try_get(known.me.entity, Inventory) or Inventory(capacity=0)).capacity
        self.stock: dict[Token, Supply] = {}
        self.moves: list[Move] = []
        for word in known.words:
            if isinstance(token := self.token(word), str):
                self.moves += [Move((kind,), (token,), 0, kind) for kind in self.fitting(word)]
        for kind, holding in known.kinds.items():
            if costs := (0.0,) * holding.held + tuple(sorted(ticks + 1 for ticks, _ in holding.lying)):
                self.stock[kind] = Supply(costs, len(costs) + holding.more)
            for number, (_, doors) in enumerate(holding.locked_away):
                self.stock[away := ("away", kind, number)] = Supply((0.0,), 1)
                self.moves += [Move((away, door), (kind, door), ticks + 1) for door, ticks in doors.items()]
            if kind.recipe and kind.recipe.yields and self.has_hands_for(kind):
                self.moves.append(self._using(kind))
        for door, ways in known.ways_to_doors.items():
            for start, ticks in ways.items():
                for kind in self.fitting(known.key_of(door)):
                    kept = (kind, start) if start else (kind,)
                    self.moves.append(Move(kept, (*kept, door), ticks + 1, _Deed((kind,), door=door)))

    def fitting(self, word: str) -> list[Kind]:
        return [kind for kind in self.known.kinds if kind.portable and kind.is_a(word) and self.capacity]

    def token(self, word: str) -> Token:
        fitting = self.fitting(word)
        return fitting[0] if len(fitting) == 1 else word

    def has_hands_for(self, tool: Kind) -> bool:
        return tool.recipe is not None and max(len(tool.recipe.consumes), len(tool.recipe.yields)) <= self.capacity

    def products(self, tool: Kind) -> list[Kind]:
        yields = tool.recipe.yields if tool.recipe else ()
        return [kind_of(self._world, NO_ENTITY, identity_of_new(self._world, each)) for each in yields]

    def _using(self, tool: Kind, *more: Token) -> Move:
        assert tool.recipe
        ingredients = tuple(map(self.token, tool.recipe.consumes))
        gives = (*self.products(tool), *more, *(() if tool.recipe.consumed else (tool,)))
        return Move((*ingredients, tool), gives, self.known.kinds[tool].ticks, _Deed(ingredients, tool))

    # Plans

    def to_hold(self, words: Sequence[str]) -> list[Leg] | None:
        """It makes sure of them all, and ends with as many in hand as fit."""
        goal = tuple(map(self.token, words))
        plans = [self._legs(chain, goal) for chain in find_chains(self.moves, self.stock, goal)]
        for plan in plans:
            del plan[-1].takes[self.capacity :]
        return min(plans, key=self._ticks_of) if len(plans) > 1 else next(iter(plans), None)

    def to_relieve(self, need: str, level: float) -> list[Leg] | None:
        """The one that takes the most off the need for each tick."""
        options: list[tuple[float, list[Leg]]] = []
        for tool in filter(self.has_hands_for, self.relievers(need)):
            amount = min(self.known.kinds[tool].relief[need], max(level, 1))
            chains = find_chains([*self.moves, self._using(tool, _RELIEF)], self.stock, (_RELIEF,))
            options += [(amount, self._legs(chain, ())[:-1]) for chain in chains]
        if len(options) < 2:
            return options[0][1] if options else None
        return max(options, key=lambda each: each[0] / self._ticks_of(each[1]))[1]

    def to_unlock(self, doors: Sequence[int]) -> list[Leg] | None:
        """Any one of them."""
        plans = [self._legs(chain, ())[:-1] for door in doors for chain in find_chains(self.moves, self.stock, (door,))]
        return min(plans, key=self._ticks_of, default=None)

    def relievers(self, need: str) -> list[Kind]:
        return [kind for kind in self.known.kinds if kind.recipe and need in kind.recipe.satisfies]

    def _legs(self, chain: list[Move], goal: tuple[Token, ...]) -> list[Leg]:
        earmarked: dict[Token, list[Kind]] = defaultdict(list)

        def kinds(tokens: tuple[Token, ...]) -> list[Kind]:
            return [each if isinstance(each, Kind) else earmarked[each].pop() for each in tokens]

        legs = []
        for move in chain:
            if isinstance(move.meaning, Kind):
                earmarked[move.gives[0]].append(move.meaning)
            elif isinstance(deed := move.meaning, _Deed):
                legs.append(Leg(kinds(deed.in_hand), deed.tool, deed.door))
        return [*legs, Leg(kinds(goal))]

    def _ticks_of(self, plan: list[Leg]) -> float:
        """The search takes each distance from where the ent stands. This goes from stop to stop."""
        known, tilemap = self.known, self._world.resource(TileMap)
        hands = Counter({kind: holding.held for kind, holding in known.kinds.items()})
        used_up, stops, ticks = Counter[Kind](), [], 0.0

        def place_of(kind: Kind) -> tuple[float, int]:
            places = sorted(known.kinds[kind].lying) + [(0.0, tile) for tile, _ in known.kinds[kind].locked_away]
            return places[min(used_up[kind], len(places) - 1)] if places else (0.0, known.me.tile)

        for leg in plan:
            for kind in (Counter(leg.takes) - hands).elements():
                stops.append(place_of(kind))
                used_up[kind], hands[kind], ticks = used_up[kind] + 1, hands[kind] + 1, ticks + 1
            if leg.door:
                stops.append((0.0, leg.door))
                ticks += 1
            elif leg.tool and leg.tool.recipe:
                stops += [] if hands[leg.tool] else [place_of(leg.tool)]
                spent = [leg.tool] * leg.tool.recipe.consumed
                used_up.update(() if hands[leg.tool] else spent)
                hands = hands - Counter(leg.takes + spent) + Counter(self.products(leg.tool))
                ticks += known.kinds[leg.tool].ticks
        here = int(known.me.tile)
        for cost, tile in stops:
            walk, direct = known.ticks_to(reach_of(tile), here), known.ticks_to(reach_of(tile))
            ticks += (walk if walk < FAR else tilemap.steps_between(here, tile)) / known.me.get(Mover).speed
            ticks += max(cost - direct, 0)  # its wait in line
            here = tile
        return max(ticks, 1)
