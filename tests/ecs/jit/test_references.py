"""A pinned tuple writes Numba's layout of arrays by hand, so a kernel must read the same from it as from the tuple."""

from typing import NamedTuple

import numpy as np
import pytest

from entworld.ecs import kernel
from entworld.ecs.jit import references
from entworld.ecs.jit.references import PinnedCache, pinned

RECORD = np.dtype([("small", np.int8), ("large", np.float64)], align=True)


class Inner(NamedTuple):
    number: int
    table: np.ndarray


class Outer(NamedTuple):
    records: np.ndarray
    inner: Inner
    empty: np.ndarray


def example(rows=3):
    records = np.array([(1, 0.5), (2, 1.5)], RECORD)
    return Outer(records, Inner(-(2**40), np.arange(rows * 4, dtype=np.int16).reshape(rows, 4)), np.zeros(0))


@kernel(allocates=False)
def read_and_write(outer):
    table = outer.inner.table
    outer.records[0].large += 1
    shape = len(outer.empty), table.shape[0], table.shape[1], table.size, table.itemsize, table.strides[0]
    return outer.records[1].large, outer.inner.number, table[2, 1], table[1:][0, 3], shape


def test_a_kernel_reads_and_writes_the_arrays_themselves():
    outer = example()
    assert read_and_write(pinned(outer)) == (1.5, -(2**40), 9, 7, (0, 3, 4, 12, 2, 8))
    assert outer.records["large"].tolist() == [1.5, 1.5]


def test_the_tuple_itself_serves_where_numba_lays_arrays_out_in_another_way(monkeypatch):
    monkeypatch.setattr(references, "_ARRAY_FIELDS", ("data", "shape"))
    monkeypatch.setattr(references, "_is_layout_known", references._is_layout_known.__wrapped__)
    outer = example()
    assert pinned(outer) is outer
    assert read_and_write(pinned(outer)) == read_and_write(references._Pinned(example()))


def test_an_array_with_gaps_is_refused():
    with pytest.raises(ValueError, match="table cannot be pinned"):
        pinned(Inner(0, np.zeros((4, 4))[:, 1]))


def test_the_cache_pins_again_only_for_other_members():
    board, outer = PinnedCache(), example()
    assert board.pin(outer) is board.pin(Outer(*outer))
    assert read_and_write(board.pin(outer._replace(inner=example(rows=5).inner)))[-1][1] == 5
