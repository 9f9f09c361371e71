import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import caching

from entworld import ecs
from entworld.ecs.jit.kernels import helper
from entworld.ecs.randomness import roll

CALLER = """
from entworld.ecs import kernel
from callee import STEP, bump

@kernel
def twice(x):
    return bump(bump(x)) + STEP
"""
CALLEE = """
from entworld.ecs import kernel
STEP = {step}

@kernel
def bump(x):
    return x + {bump}
"""
DIVIDING = """
from copied import kernel

@kernel
def share(whole, parts):
    return whole / parts

try:
    print(share(1.0, 0.0))
except ZeroDivisionError:
    print("refused")
"""


def test_the_disk_cache_is_used_and_notices_changes_in_other_files(tmp_path):
    def run(step, bump):
        (tmp_path / "callee.py").write_text(CALLEE.format(step=step, bump=bump))
        script = "from caller import twice; print(twice(0), len(twice.stats.cache_hits))"
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True).split()

    (tmp_path / "caller.py").write_text(CALLER)
    assert [run(0, 1), run(0, 1), run(0, 2), run(10, 2)] == [["2", "0"], ["2", "1"], ["4", "0"], ["14", "0"]]


def test_nothing_is_cached_if_numba_would_not_ask_for_our_key(tmp_path, monkeypatch):
    (tmp_path / "callee.py").write_text(CALLEE.format(step=0, bump=1))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.delattr(caching.Cache, "_index_key")
    assert runpy.run_path(tmp_path / "callee.py")["bump"](1) == 2
    assert not list(tmp_path.rglob("*.nbi"))


def test_a_change_to_how_we_compile_is_noticed(tmp_path):
    """It is in no kernel's byte code. This edits a copy of the package."""
    shutil.copytree(Path(ecs.__file__).parent, tmp_path / "copied", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "script.py").write_text(DIVIDING)
    command, kernels = [sys.executable, "-B", tmp_path / "script.py"], tmp_path / "copied/jit/kernels.py"
    before = subprocess.check_output(command, text=True)
    kernels.write_text(kernels.read_text().replace("numba.njit(", "numba.njit(error_model='numpy', "))
    assert (before, subprocess.check_output(command, text=True)) == ("refused\n", "inf\n")


def test_a_new_kernel_can_call_one_from_the_disk_cache(tmp_path):
    (tmp_path / "callee.py").write_text(CALLEE.format(step=0, bump=1))
    (tmp_path / "caller.py").write_text(CALLER)
    subprocess.run([sys.executable, "-c", "from callee import bump; bump(0)"], cwd=tmp_path, check=True)
    script = "from caller import bump, twice; print(twice(0), len(bump.stats.cache_hits))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split() == ["2", "1"]


def test_one_file_can_be_imported_under_two_names(tmp_path):
    (tmp_path / "callee.py").write_text(CALLEE.format(step=0, bump=1))
    by_name = "import callee; print(callee.bump(1))"
    by_path = "import runpy; print(runpy.run_path(sys.argv[1], run_name='plugin')['bump'](1))"
    for script, folder in ((by_name, tmp_path), (by_path, tmp_path.parent)):
        command = [sys.executable, "-c", f"import sys; {script}", tmp_path / "callee.py"]
        assert subprocess.check_output(command, cwd=folder, text=True) == "2\n"


def test_a_helper_refuses_a_call_from_python():
    with pytest.raises(TypeError, match="only kernels"):
        helper(lambda number: number)(1)


def test_rolls_are_uniform():
    counts = np.histogram([roll(7, number) for number in range(20_000)], bins=10, range=(0, 1))[0]
    assert counts.sum() == 20_000
    assert abs(counts - 2000).max() < 4 * 2000**0.5
