"""How to load a world, as a value that can be changed, stored and sent to a worker."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..ecs import World


@dataclass(frozen=True)
class Recipe:
    """The arguments of `entworld.content.load`."""

    scenario: str | Path | Mapping[str, Any]
    seed: int | None = None
    mods: tuple[str | Path, ...] = ()
    plugins: tuple[object, ...] = ()
    trust: bool = False
    settings: tuple[str, ...] = ()
    agents: int | None = None

    def setting(self, path: str, value: object) -> "Recipe":
        """A copy with one more `--set`."""
        return replace(self, settings=(*self.settings, f"{path}={json.dumps(value, ensure_ascii=False)}"))

    def load(self) -> "World":
        from ..content import load

        return load(
            self.scenario,
            seed=self.seed,
            plugins=self.plugins,
            mods=self.mods,
            set=self.settings,
            trust=self.trust,
            agents=self.agents,
        )
