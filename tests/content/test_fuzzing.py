"""Whatever is done to a file, it loads and runs, or it gives a plain error. FUZZ_ROUNDS makes the search longer."""

import random

import pytest
from mutations import ROUNDS, mutated
from samples import FILES, write_samples

from entworld.content import ContentError, load
from entworld.content.lint.scenario_warnings import warnings_about


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_loads_or_gives_a_plain_error(name):
    path, dice, outcomes = write_samples("samples") / name, random.Random(name), set()
    for _ in range(ROUNDS):
        path.write_bytes(data := mutated(FILES[name], dice))
        try:
            world = load(path)
            warnings_about(world)
            world.step(5)
            outcomes.add("success")
        except ContentError as error:
            assert error.problems and all(problem.place.file for problem in error.problems)
            outcomes.add("error")
        except Exception as error:
            error.add_note(data.decode(errors="replace"))
            raise
    assert outcomes == {"success", "error"}
