"""A family of scripted commanders, each given by a row of genes, in which counters are searched for.

A script opens, gathers, and then attacks. It may attack early when it is stronger or the enemy's base is empty, attack
in waves, turn to defend its base, and grab zones at the end. Every gene is from 0 to 1, and a script plays on any
field.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import ADVANCE, FALL_BACK, HOLD
from ...ecs.fields import Array
from .road_survey import RoadSurvey
from .situation import Situation

_ROAD_GENES = 16  # on a field with more roads, some share a gene
_ONE_ROAD, _EACH_ROAD, _ALL_ROADS = range(3)  # the forms of an opening or an attack
_ALARM_HOLDS, _ALARM_FALLS_BACK, _ALARM_MEETS = range(3)
_NEVER = 1e9

_TRAITS: dict[str, tuple[tuple[float, ...], tuple[float, ...]]] = {
    # Each gives a trait's value at some values of its gene, with straight lines between.
    "attack_at": ((0, 1), (0, 0.95)),  # shares of the time limit
    "open_until": ((0.4, 1), (0, 0.5)),
    "grab_at": ((0.5, 0.5001, 1), (_NEVER, 0.98, 0.7)),  # when it advances everywhere, for the count of zones
    "wave": ((0.7, 0.7001, 1), (_NEVER, 0.03, 0.2)),  # how long it attacks, and then rests
    "attack_odds": ((0.5, 0.5001, 1), (_NEVER, 3, 1)),  # times the enemy's strength
    "dashes": ((0.7, 0.7001), (0, 1)),  # for an empty base
    "alarm": ((0.3, 1), (0, 0.9)),  # the enemy's distance
    "alarm_in_attack": ((0.5, 0.5001), (0, 1)),
    "alarm_form": ((0, 1), (0, 2.999)),
    "opening_form": ((0, 0.4, 0.8, 1), (0, 1, 2, 2.999)),
    "attack_form": ((0, 0.5, 0.72, 1), (0, 1, 2, 2.999)),
    "gather": ((0.2, 0.2001), (FALL_BACK, HOLD)),
    "rest": ((0.4, 0.4001), (FALL_BACK, HOLD)),  # of the roads that it does not push
    "shuns_enemy": ((0, 0.2, 0.5, 1), (-1, 0, 0, 3)),  # weights in the choice of one road
    "follows_own": ((0.4, 1), (0, 3)),
    "likes_short": ((0.2, 1), (0, 3)),
}
_HABITS = ("open_until", "grab_at", "wave", "attack_odds", "dashes", "alarm")  # which a gene of 0 leaves out
_HOARDERS = 0.2  # their share of random scripts
_LAST_CROSSINGS = 1.3, 3.2  # the time that is left when a latecomer attacks
_COEFFICIENT = (0.15, 0.3, 0.6, 0.75), (FALL_BACK, HOLD, HOLD, ADVANCE)
TRAITS = len(_TRAITS)
"""The first genes. The rest are those of the roads, in the opening and then in the attack."""
GENES = TRAITS + 2 * _ROAD_GENES


def random_scripts(count: int, dice: np.random.Generator) -> Array:
    """`[script, gene]`. Some have many habits, and some, like those that people write, hardly any."""
    genes = dice.random((count, GENES))
    genes[:, _genes_of(*_HABITS)] *= dice.random((count, len(_HABITS))) < dice.uniform(-0.2, 1.2, (count, 1))
    return np.where(dice.random((count, 1)) < _HOARDERS, as_hoarders(genes), genes)


def as_hoarders(genes: Array) -> Array:
    """These scripts, changed so that they only hold until their time to attack, and then advance everywhere."""
    plain = genes.copy()
    plain[:, _genes_of(*_HABITS)] = 0
    plain[:, _genes_of("gather", "attack_form")] = 1
    return plain


def as_raiders(genes: Array) -> Array:
    """These scripts, changed so that they only push one road: half of them from the start, and the rest soon after."""
    plain = as_hoarders(genes)
    plain[:, _genes_of("attack_form", "follows_own")] = 0
    plain[:, _genes_of("attack_at")] = (genes[:, _genes_of("attack_at")] - 0.5).clip(0) / 2
    return plain


def as_latecomers(genes: Array, crossing: float) -> Array:
    """These scripts, changed so that they gather until there is just time to take ground, and none to win it back.

    `crossing` is the march from base to base, as a share of the time limit. Most of them are plain hoarders.
    """
    has_habits = genes[:, _genes_of("wave")] > 0.5  # a gene that is of no other use here
    late = np.where(has_habits, genes, as_hoarders(genes))
    late[:, _genes_of("wave", "dashes", "alarm")] = 0
    attack_at = 1 - crossing * np.interp(genes[:, _genes_of("attack_at")], (0, 1), _LAST_CROSSINGS)
    late[:, _genes_of("attack_at")] = np.interp(attack_at, *_TRAITS["attack_at"][::-1])
    return late


def _genes_of(*traits: str) -> list[int]:
    return [list(_TRAITS).index(name) for name in traits]


@dataclass(frozen=True, eq=False)
class Scripts:
    """A commander with a script for each match of its world, or with one for all."""

    genes: Array
    """`[script, gene]`"""

    @cached_property
    def _traits(self) -> dict[str, Array]:
        return {name: np.interp(column, *curve) for (name, curve), column in zip(_TRAITS.items(), self.genes.T)}

    def _road_genes(self, roads: int) -> Array:
        """`[script, opening or attack, road]`"""
        return np.asarray(self.genes[:, TRAITS:].reshape(-1, 2, _ROAD_GENES)[:, :, np.arange(roads) % _ROAD_GENES])

    def __call__(self, situation: Situation) -> Array:
        rows = situation.matches % len(self.genes)
        trait = {name: values[rows, None] for name, values in self._traits.items()}
        time = situation.clock[:, None] / situation.battle.rules.time_limit
        ours, theirs = (each.sum(axis=1, keepdims=True) for each in (situation.strength, situation.enemy_strength))
        is_unguarded = situation.enemy_strength[:, [situation.graph.bases[1 - situation.side]]] == 0
        is_ahead = (situation.distance < situation.enemy_distance)[:, None]
        attacks = (time >= trait["attack_at"]) & ((time - trait["attack_at"]) // trait["wave"] % 2 == 0)
        attacks |= (ours > trait["attack_odds"] * (theirs + 0.1)) | ((trait["dashes"] > 0.5) & is_unguarded & is_ahead)
        alarmed = (situation.enemy_distance[:, None] < trait["alarm"]) & (~attacks | (trait["alarm_in_attack"] > 0.5))

        by_road = self._road_genes(len(situation.graph.roads))[rows]
        form = np.where(attacks, trait["attack_form"], trait["opening_form"]).astype(int)
        moving = _moves(situation, trait, form, np.where(attacks, by_road[:, 1], by_road[:, 0]))
        unalarmed = np.where(attacks | (time < trait["open_until"]), moving, trait["gather"])
        chosen = np.where(alarmed, _defence(situation, trait["alarm_form"].astype(int)), unalarmed)
        return np.where(time >= trait["grab_at"], ADVANCE, chosen)

    def describe(self, battle: Battle) -> list[str]:
        """The first script in words, a sentence for each thing that it does."""
        trait, limit = {name: float(values[0]) for name, values in self._traits.items()}, battle.rules.time_limit
        names, (opening, attack) = battle.graph.road_names, self._road_genes(len(battle.graph.roads))[0]
        lines = []
        if (opens_until := min(trait["open_until"], trait["attack_at"])) > 0:
            lines.append(f"Until {opens_until * limit:.0f} s it {_told(trait, 'opening_form', opening, names)}.")
        if trait["attack_at"] > opens_until:
            lines.append(f"Until {trait['attack_at'] * limit:.0f} s it {_GATHERING[trait['gather'] > HOLD / 2]}.")
        waves = f", in waves of {trait['wave'] * limit:.0f} s" if trait["wave"] < 1 else ""
        lines.append(f"From {trait['attack_at'] * limit:.0f} s it {_told(trait, 'attack_form', attack, names)}{waves}.")
        if trait["grab_at"] < 1:
            lines.append(f"From {trait['grab_at'] * limit:.0f} s it advances everywhere, whatever happens.")
        if trait["attack_odds"] < 100:
            lines.append(f"It also attacks with {trait['attack_odds']:.1f} times the enemy's strength.")
        if trait["dashes"] > 0.5:
            lines.append("It also attacks when the enemy's base is empty and it would get there first.")
        if trait["alarm"] > 0:
            answer = ("holds", "falls back", "goes to meet it")[int(trait["alarm_form"])]
            when = "" if trait["alarm_in_attack"] > 0.5 else ", unless it is attacking"
            lines.append(f"When the enemy has under {trait['alarm']:.0%} of the way left, it {answer}{when}.")
        return lines


_GATHERING = {True: "holds", False: "falls back"}


def _moves(situation: Situation, trait: dict[str, Array], form: Array, road_genes: Array) -> Array:
    def share_by_road(strength: Array) -> Array:
        return np.asarray(situation.along_roads(strength) / (strength.sum(axis=1, keepdims=True) + 0.1))

    reaches = situation.graph.on_road[:, situation.graph.bases[1 - situation.side]]
    length = situation.world.cache(RoadSurvey).maps[situation.side].length + ~reaches
    liking = road_genes - trait["likes_short"] * length + trait["follows_own"] * share_by_road(situation.strength)
    liking -= trait["shuns_enemy"] * share_by_road(situation.enemy_strength)
    one_road = np.where(np.arange(len(length)) == liking.argmax(axis=1)[:, None], ADVANCE, trait["rest"])
    return np.select([form == _ONE_ROAD, form == _EACH_ROAD], [one_road, np.interp(road_genes, *_COEFFICIENT)], ADVANCE)


def _defence(situation: Situation, form: Array) -> Array:
    nearness = np.maximum(1 - situation.graph.to_base[situation.side], 0)
    danger = situation.along_roads(situation.enemy_strength * nearness**2)
    meeting = np.where(np.arange(danger.shape[1]) == danger.argmax(axis=1)[:, None], ADVANCE, HOLD)
    return np.select([form == _ALARM_HOLDS, form == _ALARM_FALLS_BACK], [HOLD, FALL_BACK], meeting)


def _told(trait: dict[str, float], form: str, road_genes: Array, names: tuple[str, ...]) -> str:
    if int(trait[form]) == _ALL_ROADS:
        return "advances everywhere"
    if int(trait[form]) == _EACH_ROAD:
        return "plays fixed:" + ",".join(f"{round(each, 2):g}" for each in np.interp(road_genes, *_COEFFICIENT))
    reasons = {
        "shortness": trait["likes_short"] > 0,
        "its own strength there": trait["follows_own"] > 0,
        "the enemy's weakness there": trait["shuns_enemy"] > 0,
        "the enemy's strength there": trait["shuns_enemy"] < 0,
    }
    weighed = " and ".join(reason for reason, counts in reasons.items() if counts)
    favourite = f"road {names[int(road_genes.argmax())]}"
    road = f"one road (by {weighed}, and else {favourite})" if weighed else favourite
    return f"pushes {road} and {_GATHERING[trait['rest'] > HOLD / 2]} on the rest"
