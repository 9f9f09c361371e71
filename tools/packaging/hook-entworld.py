"""Tells PyInstaller what it cannot see: the modules that are found by walking, and the bundled content."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

_WALKED = ("entworld.components", "entworld.systems", "entworld.content", "entworld.tools.cli")

hiddenimports = [module for package in _WALKED for module in collect_submodules(package)]
datas = [*collect_data_files("entworld.content"), *collect_data_files("entworld.tools"), *copy_metadata("entworld")]
module_collection_mode = "py"  # Numba keeps a kernel on disk only if its source is a file
