"""Where guides keep their labels. A guide has room only for the stretches of clusters that its search has reached.

Its directory gives, for each stretch, what to add to an exit's number to find its label. For the rest that is 0, as
the store begins with an unreached label for every exit.
"""

import numpy as np

from ...components.motion import FAR
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper, inlined
from .atlas import NO_LABELS, Atlas

# A label is twice the cost to go, plus one while it may still fall.
OPEN = 1
UNREACHED_LABEL = 2 * FAR + OPEN
STRETCH_BITS = 4
TALLY = np.dtype(
    [
        ("guides", np.int64),  # the next one is a scratch guide
        ("pool_used", np.int64),
        ("used", np.int64),  # of the labels
        ("kept", np.int64),  # what is in use beyond this is the scratch guide's
        ("ran_out", np.bool_),
    ],
    align=True,
)


@inlined
def stretches(atlas: Atlas) -> int:
    return ((len(atlas.clusters) - 1) >> STRETCH_BITS) + 1


@inlined
def exits_of_stretch(atlas: Atlas, stretch: int) -> tuple[int, int]:
    last = atlas.clusters[min((stretch + 1) << STRETCH_BITS, len(atlas.clusters)) - 1]
    return atlas.clusters[stretch << STRETCH_BITS].first_exit, last.first_exit + last.exits


@inlined
def label_base(atlas: Atlas, guide: Row, cluster: int) -> int:
    return int(np.int64(atlas.pool[guide.start + guide.directory + (cluster >> STRETCH_BITS)]))


@inlined
def label_of(atlas: Atlas, guide: Row, door: int) -> int:
    return int(np.int64(atlas.labels[label_base(atlas, guide, atlas.exits[door].cluster) + door]))


@helper
def open_label(atlas: Atlas, index: int, door: int, cost: int) -> None:
    guide, cluster = atlas.guides[index], atlas.exits[door].cluster
    base = label_base(atlas, guide, cluster) or add_stretch(atlas, index, cluster >> STRETCH_BITS)
    atlas.labels[base + door] = 2 * cost + OPEN


@helper
def add_stretch(atlas: Atlas, index: int, stretch: int) -> int:
    guide, tally = atlas.guides[index], atlas.tally[0]
    first, end = exits_of_stretch(atlas, stretch)
    base = atlas.pool[guide.start + guide.directory + stretch] = tally.used - first
    for door in range(first, end):
        atlas.labels[base + door] = UNREACHED_LABEL
    tally.used += end - first
    if index < tally.guides:
        tally.kept = tally.used
    guide.first_stretch, guide.last_stretch = min(guide.first_stretch, stretch), max(guide.last_stretch, stretch)
    return int(base)


@helper
def forget_labels(atlas: Atlas, guide: Row) -> None:
    for stretch in range(stretches(atlas)):
        atlas.pool[guide.start + guide.directory + stretch] = 0
    guide.first_stretch, guide.last_stretch, guide.is_begun, guide.exhausted = stretches(atlas), -1, False, False
    guide.frontier = 0


@helper
def make_room(atlas: Atlas, index: int) -> None:
    """For all of one guide's labels. A kernel cannot enlarge the store, so it has every guide search again."""
    tally = atlas.tally[0]
    if tally.used + len(atlas.exits) > len(atlas.labels):
        for other in range(tally.guides + (index == tally.guides)):
            if atlas.guides[other].directory != NO_LABELS:
                forget_labels(atlas, atlas.guides[other])
        tally.used = tally.kept = len(atlas.exits) + 1
        tally.ran_out = True


def settled_exits(atlas: Atlas, index: int) -> Array:
    guide = atlas.guides[index]
    if guide["directory"] == NO_LABELS:
        return np.zeros(0, np.int64)
    bases = atlas.pool[guide["start"] + guide["directory"] + (atlas.exits["cluster"] >> STRETCH_BITS)]
    return np.flatnonzero(atlas.labels[bases + np.arange(len(bases))] & OPEN == 0)
