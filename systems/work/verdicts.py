"""Says why there is no plan."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...ecs.registry import bare
from .chains import unit_costs
from .planning import Planning
from .recipes import Kind

_BY_CLARITY = ("no_route", "owned", "hands_full", "missing", "cycle")


class Verdict(NamedTuple):
    reason: str
    what: str | None


class Inquest:
    def __init__(self, planning: Planning) -> None:
        self._planning, self._kinds = planning, planning.known.kinds
        self._available = unit_costs(planning.moves, planning.stock).keys() | planning.stock.keys()
        """What it could have one of, if nothing ran out."""
        self._explained: set[str] = set()

    def why_not(self, words: Sequence[str]) -> Verdict:
        return _clearest([each for word in words for each in self._obstacles(word, ())]) or self._shortage(words)

    def why_no_relief(self, need: str) -> Verdict:
        tools = self._planning.relievers(need)
        ingredients = [word for tool in tools if tool.recipe for word in tool.recipe.consumes]
        verdict = _clearest([each for tool in tools for each in self._obstacles_to_using(tool, ())])
        return verdict or (self._shortage(ingredients) if ingredients else Verdict("not_found", None))

    def _lacks(self, word: str) -> bool:
        return self._planning.token(word) not in self._available

    def _makers(self, word: str) -> list[Kind]:
        return [tool for tool in self._kinds if any(each.is_a(word) for each in self._planning.products(tool))]

    def _obstacles(self, word: str, path: tuple[str, ...]) -> Iterator[Verdict]:
        """The first on each way to get it."""
        if word in path:
            yield Verdict("cycle", " needs ".join(map(bare, (*path[path.index(word) :], word))))
        elif not self._planning.capacity:
            yield Verdict("hands_full", bare(word))
        elif self._lacks(word) and word not in self._explained:
            self._explained.add(word)
            for kind in self._planning.fitting(word):
                yield from self._hindrances(kind)
            for tool in (makers := self._makers(word)):
                yield from self._obstacles_to_using(tool, (*path, word))
            if not makers:
                yield Verdict("missing", bare(word))

    def _hindrances(self, kind: Kind) -> Iterator[Verdict]:
        if reason := self._kinds[kind].hindrance:
            yield Verdict(reason, str(kind.match))

    def _obstacles_to_using(self, tool: Kind, path: tuple[str, ...]) -> Iterator[Verdict]:
        if not self._planning.has_hands_for(tool):
            yield Verdict("hands_full", str(tool.match))
        elif tool not in self._available:
            yield next(self._hindrances(tool), Verdict("missing", str(tool.match)))
        elif tool.recipe and (lacking := next(filter(self._lacks, tool.recipe.consumes), None)):
            yield from self._obstacles(lacking, path)

    def _shortage(self, words: Sequence[str]) -> Verdict:
        """There is some of everything, but too little. It names the first that nothing makes."""
        reached = list(dict.fromkeys(words))
        for word in reached:
            if not (makers := self._makers(word)):
                return Verdict("missing", bare(word))
            reached += [each for tool in makers if tool.recipe for each in tool.recipe.consumes if each not in reached]
        return Verdict("missing", bare(words[0]))


def _clearest(verdicts: list[Verdict]) -> Verdict | None:
    return min(verdicts, key=lambda each: _BY_CLARITY.index(each.reason), default=None)
