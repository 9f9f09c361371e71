"""The listings in the pages on content, mods and embedding work as they stand, and the reference is current."""

import re
from pathlib import Path

import pytest
from commands import entworld

from entworld.content import load
from entworld.content.doubts import doubts_about
from entworld.content.reference import COMMAND

DOCS = Path(__file__).parents[2] / "docs"


def listings(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)


@pytest.mark.parametrize("page", ["modding.md", "embedding.md", "ents.md", "../README.md"])
def test_python_listings_run_in_order(page):
    assert listings(page, "python")
    exec("\n".join(listings(page, "python")), {})


@pytest.mark.parametrize("listing", listings("content.md", "yaml") + listings("modding.md", "yaml"), ids=lambda _: "")
def test_yaml_listings_load_without_warnings_and_nobody_fails(listing, tmp_path):
    (tmp_path / "listing.yaml").write_text(listing, "utf-8")
    world = load(tmp_path / "listing.yaml")
    assert doubts_about(world) == []
    assert not [event for event in world.step(100) if event.kind in ("failed", "refused")]


def test_the_reference_is_current():
    is_current = entworld("schema", "--markdown").out == (DOCS / "reference.md").read_text("utf-8")
    assert is_current, f"a declaration has changed; run: {COMMAND}"


@pytest.mark.parametrize("page", ["tutorial.md", "content.md", "modding.md", "embedding.md"])
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#]+)", (DOCS / page).read_text("utf-8")):
        assert (DOCS / target).exists(), target
