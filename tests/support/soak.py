"""Long runs that are saved and resumed now and then, with the memory of the whole process, arrays and caches included.

`python tests/support/soak.py heist|warehouse TICKS SEED...` runs one of those. `colony_soak.py` has the third.
"""

import gc
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from entworld.components import Mover
from entworld.content import load, save
from entworld.ecs import Identity

TICKS_RESUMED, WAVE_EVERY = 60, 200


def reopened(world, **options):
    with tempfile.TemporaryDirectory() as folder:
        save(world, Path(folder) / "soak.save")
        return load(Path(folder) / "soak.save", **options)


def resumes(world, ticks, step):
    """Whether a save made now gets to the same hash, after the world has been stepped on."""
    resumed = reopened(world)
    for _ in range(ticks):
        step()
    resumed.step(ticks)
    return resumed.hash() == world.hash()


def megabytes():
    gc.collect()
    return round(int(Path("/proc/self/statm").read_text().split()[1]) / 256)


def soaked(world, ticks, step, between=lambda: None):
    """`between` may give the world input, and is not called while a save is being compared."""
    rng, began, sizes = random.Random(world.seed), time.process_time(), []
    saves = sorted([*rng.sample(range(1200), 6), *rng.sample(range(ticks - 100), 6)])
    while world.tick < ticks:
        between()
        if saves and world.tick >= saves[0]:
            assert resumes(world, TICKS_RESUMED, step), f"the save of tick {saves[0]} goes another way"
            del saves[0]
        else:
            step()
        if world.tick >= (len(sizes) + 1) * ticks // 5:
            sizes.append((megabytes(), len(world.names())))
    return f"MB and entities by fifths {sizes}, {time.process_time() - began:.0f} s"


def send_a_wave(world):
    """Keeps `heist` fighting: the fallen of both sides are replaced, and the bell rings again."""
    living = Counter(identity.prototype for _, identity, _ in world.query(Identity, Mover))
    for prototype, room, strength in (("ghoul", "crypt", 3), ("guard", "barracks", 3), ("archer", "hall", 1)):
        for _ in range(strength - living[prototype]):
            world.apply(spawn={"is": prototype, "in": room})
    world.apply(noise={"kind": "bell", "at": [24, 18], "range": 45})


def soak(scenario, ticks, seed):
    world, late_events = load(scenario, seed=seed), Counter()

    def step():
        late_events.update(event.kind for event in world.step() if event.tick > 0.8 * ticks)

    def between():
        if scenario == "heist" and world.tick % WAVE_EVERY == WAVE_EVERY - 1:
            send_a_wave(world)

    report = soaked(world, ticks, step, between)
    assert late_events["died" if scenario == "heist" else "repeated"], "it has come to a halt"
    print(f"seed {seed}: {report}; in the last fifth {dict(late_events.most_common())}", flush=True)


if __name__ == "__main__":
    for each in sys.argv[3:]:
        soak(sys.argv[1], int(sys.argv[2]), int(each))
