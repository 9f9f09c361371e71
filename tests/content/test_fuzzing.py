"""Whatever is done to a file, it loads and runs, or it gives a plain error. FUZZ_ROUNDS makes the search longer."""

import random

import pytest
from levels import TILES
from mutations import ROUNDS, mutated
from samples import FILES, write_samples

from entworld.content import ContentError, load
from entworld.content.lint.scenario_warnings import warnings_about
from entworld.tools.viewer import picture


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_loads_or_gives_a_plain_error(name):
    path, dice, outcomes = write_samples("samples") / name, random.Random(name), set()
    for _ in range(ROUNDS):
        path.write_bytes(data := mutated(FILES[name], dice))
        try:
            world = load(path)
            warnings_about(world)
            world.step(5)
            if name in ("art.tmx", "town.ldtk"):
                picture(world, size=(320, 200))
            outcomes.add("success")
        except ContentError as error:
            assert error.problems and all(problem.place.file for problem in error.problems)
            outcomes.add("error")
        except Exception as error:
            error.add_note(data.decode(errors="replace"))
            raise
    assert outcomes == {"success", "error"}


def test_a_damaged_image_is_drawn_or_gives_a_warning():
    folder, dice, warned = write_samples("samples"), random.Random(0), set()
    for _ in range(ROUNDS // 2):
        data = bytearray(TILES)
        data[dice.randrange(len(data))] = dice.randrange(256)
        (folder / "tiles.png").write_bytes(data[: dice.choice((len(data), dice.randrange(len(data))))])
        world = load(folder / "art.tmx")
        warned.add(any("is not drawn" in each.message for each in warnings_about(world)))
        picture(world, size=(320, 200))
    assert warned == {True, False}
