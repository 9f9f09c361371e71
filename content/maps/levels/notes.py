"""Remarks about a level. Each is made once, however often its cause recurs."""

from ....ecs.schema.nodes import Place, Problem

_MOST_NAMED = 12


class Notes:
    def __init__(self) -> None:
        self._found: dict[str, tuple[Place, dict[str, None], list[int]]] = {}

    def add(self, place: Place, message: str, name: str = "") -> None:
        """The names that come with one message are listed after it."""
        _, names, count = self._found.setdefault(message, (place, {}, [0]))
        names[name], count[0] = None, count[0] + 1

    def problems(self) -> list[Problem]:
        return [Problem(place, text + _tail(names, count)) for text, (place, names, (count,)) in self._found.items()]


def _tail(names: dict[str, None], count: int) -> str:
    if listed := list(filter(None, names)):
        more = f" and {len(listed) - _MOST_NAMED} more" if len(listed) > _MOST_NAMED else ""
        return f": {', '.join(listed[:_MOST_NAMED])}{more}"
    return f" (here and {count - 1} more)" if count > 1 else ""
