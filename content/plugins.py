"""Imports users' code."""

import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from ..ecs.source import Place, error_at


def resolve_plugins(plugin: object) -> list[object]:
    """Replace each path or module name by its module."""
    if isinstance(plugin, str | Path):
        return [import_plugin(Path(plugin), Place("--plugin"))]
    if isinstance(plugin, Iterable) and not isinstance(plugin, type):
        return [each for part in plugin for each in resolve_plugins(part)]
    return [plugin]


def import_plugin(path: Path, asked_at: Place) -> ModuleType:
    if path.suffix != ".py":
        try:
            return importlib.import_module(str(path))
        except ModuleNotFoundError as error:
            raise error_at(asked_at, f"cannot import the plugin {path}: {error}") from None
    if not path.is_file():
        raise error_at(asked_at, f"there is no plugin file {path}")
    name = f"entworld_plugin_{path.stem}_{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
