"""Imports users' code: a file, a module, or an entry point of an installed package."""

import ast
import dataclasses
import hashlib
import importlib
import importlib.metadata
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from ...ecs.definitions import mark_of
from ...ecs.fields import fields_of
from ...ecs.schema.nodes import Node, Place, error_at, unknown
from ..io import files
from .documents import beside
from .origin import flatten

ENTRY_POINTS = "entworld.plugins"
_PREFIX = "entworld_plugin_"


def resolve_plugins(plugin: object) -> list[object]:
    """Replace each path or name by what it stands for."""
    return [
        import_plugin(Node(str(each), Place("--plugin"))) if isinstance(each, str | Path) else each
        for each in flatten(plugin)
    ]


def installed() -> dict[str, importlib.metadata.EntryPoint]:
    """The plugins that installed packages offer. None is imported until it is asked for by name."""
    return {each.name: each for each in importlib.metadata.entry_points(group=ENTRY_POINTS)}


def names_file(node: Node) -> bool:
    return node.text().lower().endswith(".py")


def comes_from(plugin: object, path: Path) -> bool:
    file = vars(plugin).get("__file__") if isinstance(plugin, ModuleType) else None
    return isinstance(file, str) and Path(file).name == path.name and files.absolute(Path(file)) == files.absolute(path)


def import_plugin(node: Node) -> object:
    """This runs code. The caller has made sure that the user asked for it."""
    name = node.text()
    if names_file(node):
        return _import_file(beside(node), node.place, ())
    offered = installed()
    if name not in offered and not all(part.isidentifier() for part in name.split(".")):
        raise node.error(f"expected a .py file, a module or an installed plugin, found '{name}'")
    try:
        return offered[name].load() if name in offered else importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise node.error(f"cannot import the plugin {name}: {error}") from None
        nearby = [each for each in files.names_in(beside(node).parent) if each.endswith(".py")]
        raise node.error(unknown("plugin", name, [*offered, *nearby])) from None


def is_plugin_file(module_name: str) -> bool:
    return module_name.startswith(_PREFIX)


def _import_file(path: Path, asked_at: Place, importers: tuple[str, ...]) -> ModuleType:
    source, file = files.read_bytes(path, asked_at), str(Path(files.absolute(path)))
    with _blaming(path, file):
        tree = ast.parse(source, file)
    siblings = {
        name: _import_file(path.with_name(f"{name}.py"), asked_at, (*importers, path.stem))
        for name in sorted(_imported_names(tree) - {path.stem, *importers})
        if files.is_file(path.with_name(f"{name}.py"))
    }
    # A program that has imported the file itself must meet the same classes in the world.
    for module in list(sys.modules.values()):
        if comes_from(module, path) and not is_plugin_file(module.__name__):
            return module
    digest = hashlib.sha256(source + repr([each.__name__ for each in siblings.values()]).encode()).hexdigest()
    name = _PREFIX + re.sub(r"\W", "_", f"{path.stem}_{digest[:8]}", flags=re.ASCII)
    if name not in sys.modules:
        module = ModuleType(name)
        module.__file__ = file
        with _importable({name: module, **siblings}):
            with _blaming(path, file):
                exec(compile(tree, file, "exec", dont_inherit=True), vars(module))
            _check_fields(tree, module, path)
        sys.modules[name] = module
    sys.modules[name].__file__ = file  # the same code may have come from elsewhere before
    return sys.modules[name]


def _check_fields(tree: ast.Module, module: ModuleType, path: Path) -> None:
    """Python lets two slips pass that would only show in mid-run: an unknown type, and a field with none."""
    for written in (each for each in tree.body if isinstance(each, ast.ClassDef)):
        cls = vars(module).get(written.name)
        if (mark := mark_of(cls)) is None or not dataclasses.is_dataclass(cls):
            continue
        try:
            fields_of(cls)
        except NameError as error:
            raise error_at(Place(str(path), written.lineno, 1), f"in the fields of {written.name}: {error}") from None
        for line in written.body if mark.kind in ("component", "resource") else ():
            if isinstance(line, ast.Assign) and isinstance(line.value, ast.Constant):
                name, value = ast.unparse(line.targets[0]), line.value.value
                if name[0].islower():  # capitals mean a constant
                    message = f"a field needs a type: write {name}: {type(value).__name__} = {value!r}"
                    raise error_at(Place(str(path), line.lineno, line.col_offset + 1), message)


def _imported_names(tree: ast.Module) -> set[str]:
    """What the top level of a file imports, less what a file beside it must not stand in for."""
    names = {alias.name for each in tree.body if isinstance(each, ast.Import) for alias in each.names}
    names |= {each.module for each in tree.body if isinstance(each, ast.ImportFrom) and each.module}
    return names - sys.stdlib_module_names - {"entworld"}


@contextmanager
def _importable(modules: dict[str, ModuleType]) -> Iterator[None]:
    hidden = {name: sys.modules[name] for name in modules if name in sys.modules}
    sys.modules.update(modules)
    try:
        yield
    finally:
        for name in modules:
            sys.modules.pop(name, None)
        sys.modules.update(hidden)


@contextmanager
def _blaming(path: Path, file: str) -> Iterator[None]:
    """Report a plugin that cannot be imported at the line where it failed."""
    try:
        yield
    except SyntaxError as error:
        raise error_at(Place(str(path), error.lineno or 1, error.offset or 1), f"SyntaxError: {error.msg}") from None
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        line, column = (frames[-1].lineno, frames[-1].colno) if frames else (1, 0)
        place = Place(str(path), line or 1, (column or 0) + 1)
        raise error_at(place, f"{type(error).__name__}: {error}") from error
