"""The data that entities are made of."""

from .abilities import Bulldozer, Foresight, Pursuer, Searcher, Wishlist
from .battle.plan import Battle
from .battle.state import Soldier, SoldierType, Squad, SquadType
from .factions import Faction
from .fighting import Ammunition, Armed, Health, Supply, Weapon
from .look import Look
from .matches import Match, Someone
from .minds import Mind, Orders, Usable
from .motion import Act, Intent, Mover, Planner, Position
from .needs import Needs
from .places import Goal, Reach, Tile
from .senses import Direction, Facing, Memory, Opaque, Sight
from .sounds import Hearing, Noisy
from .things import Inventory, Item
from .tilemap import Terrain, TileMap
from .work import Blueprint

__all__ = [
    "Act",
    "Ammunition",
    "Armed",
    "Battle",
    "Blueprint",
    "Bulldozer",
    "Direction",
    "Facing",
    "Faction",
    "Foresight",
    "Goal",
    "Health",
    "Hearing",
    "Intent",
    "Inventory",
    "Item",
    "Look",
    "Match",
    "Memory",
    "Mind",
    "Mover",
    "Needs",
    "Noisy",
    "Opaque",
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
    "Weapon",
    "Wishlist",
]
