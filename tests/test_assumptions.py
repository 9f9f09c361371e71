"""What we rely on in other libraries beyond their documentation. After an upgrade, these fail first and say why."""

import inspect
import itertools

import esper
import numba
import numpy as np
import pytest
import yaml
from numba.core import caching, datamodel, registry
from numpy.typing import NDArray
from samples import YAML

from entworld.content import load
from entworld.content.io import yaml_nodes
from entworld.ecs import component, field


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
    """ecs/references.py fills in these words by hand."""
    model = datamodel.default_manager[numba.typeof(np.zeros((2, 3)))]
    assert model._fields == ("meminfo", "parent", "nitems", "itemsize", "data", "shape", "strides")


@pytest.mark.parametrize(
    ("cls", "name", "parameters"),
    [
        (caching.FunctionCache, "_index_key", 2),
        (caching.FunctionCache, "load_overload", 2),
        (caching.FunctionCache, "_load_overload", 2),
        (caching.FunctionCache, "save_overload", 2),
        (registry.CPUDispatcher, "get_call_template", 2),
    ],
)
def test_numba_has_the_methods_that_we_override(cls, name, parameters):
    """Were one renamed, ecs/kernels.py would go on in silence without it."""
    assert len(inspect.signature(getattr(cls, name)).parameters) == 1 + parameters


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
