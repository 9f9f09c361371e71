"""What we rely on in other libraries beyond their documentation. After an upgrade, these fail first and say why."""

import inspect
import itertools
import subprocess
import sys

import esper
import numba
import numpy as np
import pytest
import yaml
from numba.core import caching, codegen, compiler, registry, runtime
from numpy.typing import NDArray
from samples import YAML

from entworld.components.tilemap import Grid
from entworld.content import load
from entworld.content.io import yaml_nodes
from entworld.ecs import component, field, kernel
from entworld.ecs.jit.addresses import address_of, call_at
from entworld.ecs.jit.kernels import helper
from entworld.ecs.jit.references import pinned


def test_esper_keeps_its_containers_for_the_life_of_a_context():
    """ecs/store.py holds on to them, and puts its own counter in the place of esper's."""
    before = esper.current_world
    esper.switch_world("assumed")
    held = esper._entities, esper._components, esper._dead_entities
    esper.clear_database()
    esper._entity_count = itertools.count(70)
    esper.switch_world(before)
    esper.switch_world("assumed")
    assert esper.create_entity("text") == 70
    assert held == ({70: {str: "text"}}, {str: {70}}, set())
    esper.remove_component(70, str)
    assert held[:2] == ({70: {}}, {})  # `has_any` takes a type that is present to have a holder
    esper.switch_world(before)
    esper.delete_world("assumed")


def test_numba_lays_an_array_out_as_we_write_it():
    """ecs/jit/references.py fills in its words by hand. If they differ, kernels get plain tuples, and are slower."""
    grid = Grid(np.zeros(4), np.zeros(4), np.zeros((1, 4)), np.zeros(4), np.zeros(4), 2, 4, 4, 1, 1)
    assert pinned(grid) is not grid


@pytest.mark.parametrize(
    ("cls", "name", "parameters"),
    [
        (caching.FunctionCache, "_index_key", 2),
        (caching.FunctionCache, "load_overload", 2),
        (caching.FunctionCache, "_load_overload", 2),
        (caching.FunctionCache, "_guard_against_spurious_io_errors", 0),
        (caching.FunctionCache, "save_overload", 2),
        (type(runtime.rtsys), "initialize", 1),
        (registry.CPUDispatcher, "get_call_template", 2),
        (registry.CPUDispatcher, "add_overload", 1),
        (compiler.Compiler, "compile_extra", 1),
        (codegen.JITCPUCodegen, "_module_pass_manager", 1),
        (codegen.JITCodeLibrary, "_optimize_functions", 1),
        (codegen.JITCodeLibrary, "_optimize_final_module", 0),
        (codegen.JITCodeLibrary, "_finalize_final_module", 0),
        (codegen.JITCodeLibrary, "_finalize_dynamic_globals", 0),
    ],
)
def test_numba_has_the_private_methods_that_we_override_or_call(cls, name, parameters):
    """Were one renamed, ecs/jit might go on in silence without it."""
    assert len(inspect.signature(getattr(cls, name)).parameters) == 1 + parameters


def test_numba_lets_us_compile_a_helper_once_and_to_no_machine_code():
    @helper
    def doubled(number: int):
        return 2 * number

    assert numba.njit(lambda: doubled(1) + doubled(np.int8(2)) + doubled(np.int32(3)))() == 12
    assert doubled.signatures == [(numba.int64,)]
    (compiled,) = doubled.overloads.values()
    assert compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name) == 0


def test_numba_lets_a_kernel_call_another_by_its_address_and_passes_its_errors_on():
    @kernel(allocates=False)
    def share(amounts, among: int):
        amounts[0] //= among

    @kernel(allocates=False)
    def share_at(address, amounts, among):
        call_at(address, (amounts, among))

    amounts = np.array([12])
    address = address_of(share, amounts, 1)
    share_at(address, amounts, np.int8(4))
    assert amounts[0] == 3
    with pytest.raises(ZeroDivisionError):
        share_at(address, amounts, 0)


@pytest.mark.parametrize("numbers", [(2, -3, 5), (np.int32(7), -1, np.uint8(200)), (2.5, -3, 0.5)])
def test_numba_gives_the_same_numbers_by_its_intrinsics_in_our_trimmed_passes(numbers):
    def mixed(one, two, three):
        return min(one, two), max(one, two, three), int(three)

    mixed.__module__ = "entworld.trial"
    trimmed = kernel(allocates=False)(mixed)
    trimmed._cache = caching.NullCache()
    assert trimmed(*numbers) == mixed(*numbers)
    assert "entworld_call_intrinsics" in str(trimmed.get_metadata(trimmed.signatures[0])["pipeline_times"])


def test_numba_lets_us_turn_reference_counting_off():
    """Without it no array can be made, which is how we can tell."""

    def fresh():
        return np.zeros(3).size

    with pytest.raises(numba.TypingError, match="Only accept returning of array passed"):
        kernel(allocates=False)(fresh)()


ALLOCATING = """
import sys
import numpy as np
from entworld.ecs import kernel

@kernel
def squares(count):
    return np.arange(count) ** 2

print(squares(4).sum(), len(squares.stats.cache_hits), "numba.np.linalg" in sys.modules)
"""


def test_numba_runs_a_cached_kernel_without_importing_all_that_it_can_compile(tmp_path):
    (tmp_path / "script.py").write_text(ALLOCATING)
    first, second = (subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) for _ in range(2))
    assert (first.split(), second.split()) == (["14", "0", "True"], ["14", "1", "False"])


@component(columnar=True)
class Taste:
    shares: NDArray[np.float64] = field(default=0, dtype=np.float64, shape=(2,))


def test_numpys_name_for_an_array_is_read_whatever_kind_of_alias_it_is():
    world = load({"map": {"floors": {"g": "."}}, "entities": {"a": {"Taste": {"shares": [1, 2]}}}}, plugins=[Taste])
    assert world.get(world.named("a"), Taste).shares.tolist() == [1, 2]


def test_pyyaml_gives_the_same_nodes_and_places_without_libyaml(monkeypatch):
    fast = yaml_nodes.parse_yaml(YAML, "town.yaml")
    monkeypatch.setattr(yaml_nodes, "_LOADER", yaml.SafeLoader)
    assert yaml_nodes.parse_yaml(YAML, "town.yaml") == fast
