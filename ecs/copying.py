"""Many copies of some entities at once, which is far quicker than creating each."""

from dataclasses import replace

import numpy as np

from .fields import Array
from .world import World


def copy_entities(world: World, entities: Array, times: int) -> None:
    """Add copies without names, set after set. No hook runs: what one did to an original is copied with it."""
    before, originals = world.snapshot(), np.unique(entities)
    end = before.next_entity + times * len(originals)
    copies = np.arange(before.next_entity, end).reshape(times, len(originals))
    tables, plain = {}, {}
    for cls, rows in before.tables.items():
        copied = rows[np.isin(rows["entity"], originals)]
        added = np.tile(copied, times)
        added["entity"] = copies[:, np.searchsorted(originals, copied["entity"])].ravel()
        tables[cls] = np.concatenate([rows, added], dtype=rows.dtype)
    for cls, values in before.plain.items():
        plain[cls] = dict(values)
        for original, its_copies in zip(originals.tolist(), copies.T):
            if original in values:
                plain[cls] |= dict.fromkeys(its_copies.tolist(), values[original])
    everyone = (*before.entities, *range(before.next_entity, end))
    world.restore(replace(before, next_entity=end, entities=everyone, tables=tables, plain=plain, layout=object()))
