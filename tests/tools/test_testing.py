import pytest

from entworld.content import ContentError
from entworld.tools.testing import picture, scene

CORRIDOR = """
    #######
    #A.k.G#
    #######
"""


def errand():
    return scene(CORRIDOR, {"anna": {"is": "ent", "at": "A", "do": [{"go_to": "G"}]}}, legend={"k": "key"})


def test_capitals_are_places_and_a_run_ends_on_the_tick_of_arrival():
    play = errand()
    assert play.at("anna") == (1, 1, 0)
    assert play.run() == 4
    assert play.at("anna") == (5, 1, 0)
    assert play.expect("done", who="anna").tick == 4
    play.expect_no("failed")


def test_run_until_takes_a_test_or_an_event():
    play = errand()
    assert play.run_until(lambda: play.at("anna") == (3, 1, 0)) == 2
    assert play.run_until("done", who="anna") == 4


def test_run_until_wants_a_new_event():
    play = errand()
    play.run()
    with pytest.raises(AssertionError, match="no 'done' event within 3 ticks"):
        play.run_until("done", limit=3)
    assert play.world.tick == 7


def test_a_run_out_of_ticks_fails_with_the_map():
    with pytest.raises(AssertionError, match="did not finish within 1 ticks") as failure:
        errand().run(limit=1)
    assert "#.Ak..#" in str(failure.value)


def test_a_missing_event_is_shown_beside_those_of_its_kind():
    play = errand()
    play.run()
    with pytest.raises(AssertionError, match=r"(?s)who='bert'.*there was .*anna.*#\.\.k\.A#"):
        play.expect("done", who="bert")
    with pytest.raises(AssertionError, match="expected no 'done' event"):
        play.expect_no("done")


def test_any_failure_in_a_with_block_gets_the_map():
    with pytest.raises(KeyError) as failure, errand():
        raise KeyError
    assert "#A.k..#" in failure.value.__notes__[0]


def test_the_picture_has_floors_and_locked_doors():
    play = scene({"ground": ".+<", "upper": "..>"}, doors={"gate": {"at": [1, 0, 0], "locked": True}})
    assert picture(play.world) == "ground:\n.=<\nupper:\n..>"


def test_a_marker_stands_once():
    with pytest.raises(ContentError, match=r"A marks both \[0, 0, 0\] and \[2, 0, 0\]"):
        scene("A.A")


def test_a_users_event_is_told_although_ours_of_that_kind_are_not():
    play = errand()
    play.world.emit("hit", play.world.named("anna"), by="a stone")
    play.world.emit("hit", play.world.named("anna"), what="bert", weapon="club", damage=3)
    play.step()
    with pytest.raises(AssertionError, match="anna hit by=a stone") as failure:
        play.expect("said")
    assert "club" not in str(failure.value)
