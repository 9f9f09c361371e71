"""The bundled colony, and what the inspector says of it. `tests/support/colony_soak.py` runs it for longer."""

from colony_soak import Bookkeeper
from soak import resumes

from entworld.content import load
from entworld.tools.viewer.work_inspector import board_rows, thing_rows, worker_rows


def texts(rows):
    return [f"{row.label}: {row.value}" if hasattr(row, "label") else row.text for row in rows]


def test_a_few_settlers_keep_their_books_through_a_save():
    books = Bookkeeper(load("colony", set={"settlers": 8}))
    while not books.meals:
        books.step()
    assert resumes(books.world, 600 - books.world.tick, books.step)
    assert books.meals == 8 and books.expected["pine"] < 26


def test_the_inspector_shows_the_board_a_plan_and_why_a_job_is_not_being_done():
    world = load("colony", set={"settlers": 1, "entities.bread.count": 0})
    world.step()
    settler, before = world.named("settler-1"), world.hash()
    job, *plan = texts(worker_rows(world, settler))
    assert job.startswith("job: bake: oven-")
    assert plan == ["Plan", "1. use field for wheat", "2. use mill with wheat for flour", "3. hold flour"]
    assert {"Job board", "bake: 1 taken, 1 open", "fell: 26 open", "haul logs: none"} <= set(texts(board_rows(world)))
    assert texts(thing_rows(world, world.named("door_plan-1"))) == [
        "still needs: log, stone",
        "Jobs",
        "build: on offer until someone is free for it",
    ]
    assert texts(thing_rows(world, world.named("quarry-16")))[-1] == "build: nobody knows a way to it"
    assert world.hash() == before
