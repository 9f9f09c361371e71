"""The abilities of an ent. `Name: false` in YAML switches one off."""

from dataclasses import dataclass

import numpy as np

from ..ecs import Entity, component, field
from ..ecs.fields import Options
from ..ecs.schema.nodes import Node
from ..ecs.schema.reading import Reader
from .matches import Match
from .minds import Tasks
from .senses import ALL_ROUND, Sight
from .things import Inventory
from .tilemap import NOWHERE

MAX_HORIZON = 4


@component(requires=(Inventory,))
class Bulldozer:
    """Clears things that can be carried out of its way, where that is quicker than going round."""


@component(internal=True)
class Unloading:
    """An ent has this while it frees a hand to clear a tile, and until it has taken back what it values."""

    obstacle: int
    last_tick: int
    set_aside: Entity = field(default=0, doc="What it will take back.")
    lifted: bool = field(default=False, doc="It has since picked up what was in its way.")
    onward: list[int] = field(factory=list, doc="Its route from the obstacle on, which it keeps clear.")


@component
class Pursuer:
    """Aims ahead of whom it pursues. An ent without this only chases."""

    leads: bool = field(default=True, doc="Whether it intercepts and cuts off.")
    learns: bool = field(default=True, doc="Whether the doors that a target took before sharpen its guess.")
    habits: dict[Entity, dict[int, int]] = field(factory=dict, internal=True, doc="Doors taken, by target.")


@component(internal=True)
class Pursuit:
    """An ent has this while it pursues or follows another."""

    target: Entity
    catches: bool = field(default=True, doc="False for following, which never ends by itself.")
    distance: int = field(default=1, doc="How close a follower comes.")
    rule: str = field(default="", doc="intercept, cut_off, chase or last_seen.")
    aim: int = NOWHERE
    heading: int = field(default=0, doc="The target's last step that it saw, as a difference of tiles.")
    last_seen: int = NOWHERE
    event: str = field(default="caught", doc="The kind that says that it is next to its target.")


@component(columnar=True)
class Foresight:
    """Steers round where nearby ents are about to be."""

    radius: int = field(default=4, dtype=np.int32, min=1, max=20, doc="How far away others count, in tiles.")
    horizon: int = field(default=3, dtype=np.int32, min=1, max=MAX_HORIZON, doc="How many steps it looks ahead.")
    penalty: float = field(default=1.5, min=0, max=100, doc="The cost of a predicted collision, in steps.")
    cone: float = field(default=ALL_ROUND, derived=True, doc="That of its Sight,")
    facing: int = field(default=0, dtype=np.int8, derived=True, doc="and the way that it faces.")


@component
class Searcher:
    """Tours the rooms for what it cannot find, and picks up what is on its wishlist in passing."""


@dataclass(slots=True)
class Wish:
    """A match, with an optional count: `flute` or `{is: apple, count: 3}`."""

    what: Match
    count: int = 1

    @classmethod
    def read(cls, node: Node, reader: Reader) -> "Wish":
        if not node.is_mapping or "count" not in node.value:
            return cls(Match.read(node, reader))
        entries = dict(node.value)
        count = reader.read(int, entries.pop("count"), Options(min=1))
        return cls(Match.read(Node(entries, node.place), reader), count)


@component(requires=(Sight, Inventory, Tasks), short={"wants": "wishes"})
class Wishlist:
    """What an ent picks up when it happens to see it. A wish is met while the ent holds that many."""

    wishes: list[Wish] = field(factory=list)
    priority: float = field(default=20.0, doc="Of the interrupt that collects them.")
    met: bool = field(default=False, internal=True)
    passed_over: dict[Entity, int] = field(factory=dict, internal=True, doc="Things to leave alone until a tick.")
    lookout: set[str] | None = field(default=None, derived=True, doc="The prototypes of the pending wishes.")
    lookout_revision: int = field(default=0, derived=True, doc="That of the Inventory for which `lookout` holds.")
