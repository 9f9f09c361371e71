"""Reservations of things, tiles and uses: one line for each, in which ents wait their turn.

A ticket belongs to a running behaviour, and ends with it or when it is interrupted.
"""

from collections.abc import Set

from ..components.minds import Attention, Frame, Tasks, Usable
from ..components.motion import FAR, Mover, Position, Route
from ..components.reservations import Reservations, Standing, Ticket
from ..components.things import Held
from ..components.tilemap import TileMap
from ..ecs import Entity, World, on_remove
from ..ecs.definitions import hook

LEAD = 5
"""An ent goes before one that is still on its way, if it would be there sooner by more than this many ticks."""


def key_of_tile(tile: int) -> int:
    """A thing's key is its entity."""
    return -int(tile)


def slots_of(world: World, key: int) -> int:
    usable = world.try_get(key, Usable)
    return usable.slots if usable else 1


def has_a_queue(world: World, key: int) -> bool:
    usable = world.try_get(key, Usable)
    return usable is not None and usable.queue


def tickets_of_others(world: World, ent: Entity, key: int) -> list[Ticket]:
    """Wishes are left out, as they bind nobody."""
    line = world.resource(Reservations).lines.get(key, ())
    return [each for each in line if each.ent != ent and each.standing > Standing.WISHING]


def own_standing(world: World, ent: Entity, key: int) -> Standing | None:
    line = world.resource(Reservations).lines.get(key, ())
    return max((each.standing for each in line if each.ent == ent), default=None)


def own_standings(world: World, ent: Entity) -> dict[Entity, Standing]:
    """For the things that a behaviour of the ent's is coming for, waits for, uses or has claimed."""
    tasks = world.try_get(ent, Tasks) or Tasks()
    keys = [key for task in tasks.all.values() for frame in task.frames for key in frame.tickets]
    standings = {key: own_standing(world, ent, key) for key in keys if key > 0}
    return {key: standing for key, standing in standings.items() if standing and standing >= Standing.COMING}


class _Bookings:
    """What has no slot left for one who wishes for it, and for one who needs it."""

    def __init__(self, world: World) -> None:
        self.to_wishes, self.to_needs = set[int](), set[int]()
        for key in world.resource(Reservations).lines:
            self.count(world, key)

    def count(self, world: World, key: int) -> None:
        line, slots = world.resource(Reservations).lines.get(key, ()), slots_of(world, key)
        for booked, least in ((self.to_wishes, Standing.WISHING), (self.to_needs, Standing.COMING)):
            (booked.add if len({each.ent for each in line if each.standing >= least}) >= slots else booked.discard)(key)


def fully_booked(world: World, standing: Standing) -> Set[int]:
    if standing == Standing.VISITING:
        return frozenset()
    bookings = world.cache(_Bookings)
    return bookings.to_wishes if standing == Standing.WISHING else bookings.to_needs


def is_withheld(world: World, ent: Entity, key: int, slots: int = 1) -> bool:
    """Whether others use it or keep it, so that no slot is left."""
    return len({each.ent for each in tickets_of_others(world, ent, key) if each.standing >= Standing.USING}) >= slots


def ents_ahead(world: World, ent: Entity, key: int, standing: Standing, ticks_away: int) -> int:
    """How many others have their turn before this ent, or would if it made such a reservation."""
    line = world.resource(Reservations).lines.get(key)
    if not line or standing == Standing.VISITING:
        return 0
    place = _place(world, line, ent, standing, ticks_away)
    before = [each for each in line[:place] if each.standing != Standing.VISITING]
    return len({each.ent for each in (*before, *(each for each in line if each.standing >= Standing.USING))} - {ent})


def _place(world: World, line: list[Ticket], ent: Entity, standing: Standing, ticks_away: int) -> int:
    own = (index for index, each in enumerate(line) if each.ent == ent and each.standing != Standing.VISITING)
    place = next(own, len(line))
    while place and _goes_before(world, standing, ticks_away, line[place - 1]):
        place -= 1
    return place


def _goes_before(world: World, standing: Standing, ticks_away: int, other: Ticket) -> bool:
    if other.standing == Standing.VISITING or (other.standing == Standing.WISHING and standing > Standing.WISHING):
        return True
    if other.standing > min(standing, Standing.COMING) or standing == Standing.KEEPING:
        return False
    lead = LEAD if ticks_away and standing < Standing.WAITING else 0
    return ticks_away + lead < ticks_to_come(world, other)


def ticks_to_come(world: World, ticket: Ticket) -> float:
    """One that is held up is taken to be so much farther away."""
    route = world.get(ticket.ent, Route)
    if route.remaining >= FAR or route.has_legs:
        return ticket.ticks_away + route.stalled + route.waited
    return route.remaining / world.resource(TileMap).unit / world.get(ticket.ent, Mover).speed + route.stalled


def reserve(world: World, ent: Entity, frame: Frame, key: int, standing: Standing, ticks_away: int = 0) -> None:
    """Join the line, or renew the frame's ticket in it, which may then move up."""
    book = world.resource(Reservations)
    line = book.lines.setdefault(key, [])
    if key not in frame.tickets:
        frame.tickets[key] = book.issued = book.issued + 1
        line.append(Ticket(book.issued, ent, standing))
    index = next(index for index, each in enumerate(line) if each.serial == frame.tickets[key])
    ticket = line[index]
    ticket.standing, ticket.ticks_away = max(ticket.standing, standing), ticks_away
    if (place := _place(world, line[:index], ent, ticket.standing, ticks_away)) < index:
        _tell(world, line[place:index])
        line.insert(place, line.pop(index))
    world.cache(_Bookings).count(world, key)


def release(world: World, frame: Frame) -> None:
    lines = world.resource(Reservations).lines
    for key, serial in frame.tickets.items():
        lines[key] = [each for each in lines[key] if each.serial != serial]
        moving_up = None if has_a_queue(world, key) else slots_of(world, key)
        _tell(world, [each for each in lines[key] if each.standing != Standing.VISITING][:moving_up])
        if not lines[key]:
            del lines[key]
        world.cache(_Bookings).count(world, key)
    frame.tickets.clear()


def _tell(world: World, tickets: list[Ticket]) -> None:
    for ticket in tickets:
        world.get(ticket.ent, Attention).news = True


def tell_that_they_have_moved(world: World, things: list[Entity]) -> None:
    lines = world.resource(Reservations).lines
    for thing in lines.keys() & things if lines else ():
        _tell(world, lines[thing])


@hook("on_remove", Position, bulk=tell_that_they_have_moved)
def tell_that_it_has_moved(world: World, thing: Entity) -> None:
    if line := world.resource(Reservations).lines.get(thing):
        _tell(world, line)


@on_remove(Held)
def tell_that_it_has_changed_hands(world: World, thing: Entity) -> None:
    tell_that_it_has_moved(world, thing)
