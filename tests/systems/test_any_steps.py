"""Random steps in random buildings, under an oracle. `tests/support/step_scenes.py` plays any number of them."""

from collections import Counter

import pytest
import step_results
import step_scenes

from entworld.content import load
from entworld.content.docgen.declarations import doc_of, visible
from entworld.systems.online_search import fetching
from entworld.systems.steps import approaching


@pytest.mark.parametrize("first", range(-60, 120, 30))
def test_every_done_is_true_and_every_run_ends(first):
    ends = [how for seed in range(first, first + 30) for _, how in step_scenes.play(seed).ends.elements()]
    assert ends.count("done") > len(ends) / 2


def test_the_same_holds_with_cones_ears_and_weapons():
    ends = sum((step_scenes.play(seed, armed=True).ends for seed in (*range(23), 356)), Counter())
    assert all(ends[kind, "done"] for kind in ("attack", "take_cover", "investigate", "face", "noise", "tell"))


@pytest.mark.parametrize("number", [*range(300, 316), 729, 2819, 3023, 3779, 3855, 6455, 10209, 13871, 14015, 19032])
def test_the_same_holds_with_all_features_mixed_and_a_save_on_the_way(number):
    assert step_scenes.play_mixed(number).world.finished


@pytest.mark.parametrize("seed", [1612, 3591, 3695, 4886, 10395])
def test_rare_scenes(seed):
    """A door built under a delivery, loops that escaped their checks, and wrong beliefs about corners."""
    assert step_scenes.play(seed).world.finished


@pytest.mark.parametrize("seed", [*range(200, 208), *range(-208, -200)])
def test_a_snapshot_at_any_tick_goes_on_in_the_same_way(seed):
    def restore(story, _):
        story.world.restore(story.world.snapshot())

    armed = seed % 2
    assert step_scenes.play(seed, restore, armed).world.hash() == step_scenes.play(seed, None, armed).world.hash()


@pytest.mark.parametrize(
    ("owner", "name", "fault", "complaint"),
    [
        (fetching.FetchCargo, "_has_arrived", lambda *_: False, "deliver .* says done"),
        (approaching, "ents_ahead", lambda *_: 0, "says blocked|overlap|says no_progress"),
    ],
)
def test_the_oracle_notices_a_broken_step(monkeypatch, owner, name, fault, complaint):
    monkeypatch.setattr(owner, name, fault)
    monkeypatch.setattr("entworld.systems.handling.is_withheld", lambda *_: False)
    with pytest.raises(Exception, match=complaint):
        for seed in range(400):
            step_scenes.play(seed)


def test_every_step_states_its_result_and_those_that_do_anything_are_under_the_oracle():
    steps = visible(load("house").registry, "step")
    assert [name for name, cls in steps.items() if "Done " not in doc_of(cls)] == []
    only_arrange = {"do", "repeat", "try", "choose", "say", "emit", "want", "unwant", "leave"}
    only_wait = {"delay", "wait_for", "wait_until", "await_wishes"}
    assert steps.keys() - step_results.RESULTS.keys() == only_arrange | only_wait
