"""Finds the modules of a package, so that no list of them has to be kept by hand."""

import importlib
import pkgutil
from types import ModuleType


def modules_in(package: ModuleType) -> list[ModuleType]:
    """Every module below a package, in the order of their names."""
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return [importlib.import_module(name) for name in sorted(each.name for each in found)]
