"""The built-in names of release 0.1.0. Any later one gives way to a pack's definition of the same name."""

from ...ecs.registry import Registry

FIRST_NAMES = {
    "component": """
        Bulldozer Foresight Inventory Item Look Memory Mind Mover Needs Orders Pace Placement Planner Pursuer Searcher
        Sight SoldierType SquadType Supply Usable Wishlist
    """,
    "step": """
        approach await_wishes choose delay deliver do emit fetch flee follow go_near go_to leave open patrol pick_up
        pursue put_down repeat say tour try unwant use use_all use_each wait wait_for wait_until wander want
    """,
    "condition": "all any chance during field holds in need not sees wishes_met",
    "action": "command lock order place post remove set_tile spawn steer unlock wish",
    "system": """
        aiming arriving avoidance battle_clock battle_news battle_watch brain bulldozing casualties catching chasing
        combat deployment falling fighting_first handling marching movement nn_command online_search outcome
        pathfinding perception progress pursuit reinforcements resupplying setting_out shooting spotting
        squad_tactics stations threat timeline unlocking untangling
    """,
}


def let_later_names_give_way(registry: Registry) -> None:
    """Call when only the built-in definitions have been taken up.

    The base pack comes first, so its `Health` would otherwise hide that of a mod from the scenario before the mod.
    """
    for kind, names in FIRST_NAMES.items():
        registry[kind].giving_way = set(registry[kind].names()) - set(names.split())
