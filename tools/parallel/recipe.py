"""How to load a world, as a value that can be changed, stored and sent to a worker."""

import hashlib
import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ...content.io.files import Bundle
    from ...ecs import World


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
    bundle: "Bundle | None" = field(default=None, repr=False, compare=False)
    """Of a packed recipe: all that loading reads."""

    @classmethod
    def of(
        cls,
        scenario: str | Path | Mapping[str, Any],
        *,
        seed: int | None = None,
        plugins: object = (),
        mods: Iterable[str | Path] = (),
        set: Mapping[str, Any] | Iterable[str] = (),
        trust: bool = False,
        agents: int | None = None,
    ) -> "Recipe":
        """From the keywords of `load`."""
        from ...content.loading.origin import flatten

        mods = (mods,) if isinstance(mods, str | Path) else tuple(mods)
        recipe = cls(scenario, seed, mods, tuple(flatten(plugins)), trust, (), agents)
        if not isinstance(set, Mapping):
            return replace(recipe, settings=(set,) if isinstance(set, str) else tuple(set))
        for path, value in set.items():
            recipe = recipe.setting(path, value)
        return recipe

    def setting(self, path: str, value: object) -> "Recipe":
        """A copy with one more `--set`."""
        text = json.dumps(value, ensure_ascii=False, default=lambda each: getattr(each, "tolist", each.__str__)())
        return replace(self, settings=(*self.settings, f"{path}={text}"))

    def commanded(self, blue: str | None, red: str | None) -> "Recipe":
        """A copy with these commanders. None leaves a side its own."""
        recipe = self
        for side, commander in (("blue", blue), ("red", red)):
            if commander is not None:
                recipe = recipe.setting(f"battle.forces.{side}.commander", commander)
        return recipe

    def load(self) -> "World":
        from ...content import load
        from ...content.io.files import serving

        with serving(self.bundle) if self.bundle else nullcontext():
            return load(
                self.scenario,
                seed=self.seed,
                plugins=self.plugins,
                mods=self.mods,
                set=self.settings,
                trust=self.trust,
                agents=self.agents,
            )

    def packed(self) -> "Recipe":
        """A copy that carries its files as they are now, for a process that may not have them."""
        from ...content.io.files import recording

        if self.bundle:
            return self
        recipe = replace(self, plugins=tuple(map(_portable, self.plugins)))
        with recording() as bundle, suppress(Exception):  # whoever loads the copy meets the same error
            recipe.load()
        return replace(recipe, bundle=bundle)

    def with_slashes(self) -> "Recipe":
        """Of a packed recipe: a copy whose paths any system can follow, even if they were typed on Windows."""
        from ...content.io import paths

        def changed(each: Any) -> Any:
            return paths.with_slashes(each) if isinstance(each, str) else each

        if not (self.bundle and paths.is_from_windows(self.bundle.folder)):
            return self
        mods, plugins = (tuple(map(changed, each)) for each in (self.mods, self.plugins))
        return replace(self, scenario=changed(self.scenario), mods=mods, plugins=plugins)

    def fingerprint(self, *more: object) -> str:
        """Of a packed recipe: changes with anything that can change a run, except the seed."""
        import numpy as np

        from ...content.saves.saving import release

        plugins = [each if isinstance(each, str | Path) else _code_of(each) for each in self.plugins]
        with np.printoptions(threshold=sys.maxsize):  # a scenario may hold a map as an array
            digest = hashlib.sha256(repr((replace(self, seed=None, plugins=()), plugins, release(), more)).encode())
        for contents in self.bundle.files.values() if self.bundle else ():
            digest.update(hashlib.sha256(contents).digest())
        return digest.hexdigest()[:32]

    def arguments(self) -> list[str]:
        """For `entworld run` or `view`. None can stand for a scenario or a plugin that is a Python object."""
        if not all(isinstance(each, str | Path) for each in (self.scenario, *self.plugins)):
            return []
        options: dict[str, Iterable[object]] = {"--seed": [self.seed], "--agents": [self.agents]}
        options |= {"--mod": self.mods, "--plugin": self.plugins, "--set": self.settings}
        pairs = [(flag, str(value)) for flag, values in options.items() for value in values if value is not None]
        return [str(self.scenario), *(word for pair in pairs for word in pair), *["--trust"] * self.trust]


def _portable(plugin: object) -> object:
    """A module cannot be sent. One that is a lone file goes as that file, and one of a package by its name."""
    if not isinstance(plugin, ModuleType):
        return plugin
    file = getattr(plugin, "__file__", None)
    return Path(file) if file and not plugin.__package__ else plugin.__name__


def _code_of(definition: object) -> str:
    file = getattr(sys.modules.get(getattr(definition, "__module__", "")), "__file__", None)
    if not (file and Path(file).is_file()):
        return repr(definition)
    name = getattr(definition, "__qualname__", type(definition).__qualname__)
    return f"{name} {hashlib.sha256(Path(file).read_bytes()).hexdigest()}"
