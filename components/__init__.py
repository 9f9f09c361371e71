"""The data that entities are made of."""

from .abilities import Bulldozer, Foresight, Pursuer, Searcher, Wishlist
from .battle.plan import Battle
from .battle.siege import Supply
from .battle.state import Soldier, SoldierType, Squad, SquadType
from .look import Look
from .minds import Mind, Orders, Usable
from .motion import Act, Intent, Mover, Planner, Position
from .needs import Needs
from .places import Goal, Reach, Tile
from .senses import Memory, Sight
from .things import Inventory, Item, Match, Someone
from .tilemap import Terrain, TileMap

__all__ = [
    "Act",
    "Battle",
    "Bulldozer",
    "Foresight",
    "Goal",
    "Intent",
    "Inventory",
    "Item",
    "Look",
    "Match",
    "Memory",
    "Mind",
    "Mover",
    "Needs",
    "Orders",
    "Planner",
    "Position",
    "Pursuer",
    "Reach",
    "Searcher",
    "Sight",
    "Soldier",
    "SoldierType",
    "Someone",
    "Squad",
    "SquadType",
    "Supply",
    "Terrain",
    "Tile",
    "TileMap",
    "Usable",
    "Wishlist",
]
