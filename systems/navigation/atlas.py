"""The hierarchy and its guides, as kernels see them."""

from typing import NamedTuple

import numpy as np

from ...ecs.fields import Array

GUIDE = np.dtype(
    [
        # In the pool: a (cluster, offset) pair for each page, the pages, the cost on entering by each of their
        # exits, and the directory of labels.
        ("start", np.int64),
        ("page_bits", np.int64),  # the `page_bit` of each of their clusters, which saves most looks at the pool
        ("size", np.int32),
        ("view_row", np.int32),
        ("pages", np.int32),
        ("entrances", np.int32),  # their offset
        ("directory", np.int32),  # its offset, or NO_LABELS
        ("first_stretch", np.int32),  # it has no labels outside this range
        ("last_stretch", np.int32),
        # Its search last headed for this place, and no way from there by an open label costs less than `frontier`.
        *[(name, np.int32) for name in ("x", "y", "floor", "frontier")],
        ("is_begun", np.bool_),
        ("exhausted", np.bool_),  # every label that can be settled is
        # In place of labels, a guide can borrow another's, to a tile of its own pages:
        ("anchor", np.int32),
        ("lender", np.int32),
        ("handicap", np.int32),  # added to the lender's costs, so that any tile of the pages is better
    ],
    align=True,
)
NO_LABELS = NO_GUIDE = -1


class Atlas(NamedTuple):
    cells: Array
    clusters: Array
    exits: Array
    blocks: Array
    views: Array
    guides: Array
    pool: Array
    labels: Array
    tally: Array
    heap: Array
