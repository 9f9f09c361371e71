"""Times POGEMA. It needs an older NumPy than ours, so this is a script for another interpreter.

It reads the work as JSON, and prints the CPU seconds and the agent-steps.
"""

import importlib
import json
import sys
import time

if __name__ == "__main__":
    work, pogema = json.load(sys.stdin), importlib.import_module("pogema")
    config = pogema.GridConfig(
        map=work["walls"],
        agents_xy=work["starts"],
        targets_xy=work["goals"],
        num_agents=len(work["starts"]),
        obs_radius=work["view"],
        on_target="nothing",
        max_episode_steps=len(work["actions"]) + 1,
    )
    env = pogema.pogema_v0(grid_config=config)
    env.reset()
    env.step(work["actions"][0])
    start, steps = time.process_time(), 0
    for actions in work["actions"][1:]:
        steps += len(env.step(actions)[0])
    print(json.dumps([time.process_time() - start, steps]))
