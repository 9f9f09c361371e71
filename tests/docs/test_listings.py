"""The manual's listings work as they stand, its commands and links exist, and the reference is current."""

import re
from pathlib import Path

import pytest
from commands import entworld
from promises import command_lines

from entworld.content import load
from entworld.content.docgen.reference import COMMAND
from entworld.content.lint.scenario_warnings import warnings_about

DOCS = Path(__file__).parents[2] / "docs"
PAGES = [*sorted(DOCS.glob("*.md")), DOCS.parent / "README.md"]
WITH_PYTHON = [
    "modding",
    "embedding",
    "ents",
    "experiments",
    "saves",
    "rl",
    "viewer",
    "battles",
    "learning",
    "siege",
    "fights",
]


def listings(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)


@pytest.mark.parametrize("page", [*(f"{name}.md" for name in WITH_PYTHON), "../README.md"])
def test_python_listings_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert listings(page, "python")
    exec("\n".join(listings(page, "python")), {"__name__": "page"})


@pytest.mark.parametrize(
    "listing",
    listings("content.md", "yaml") + listings("fights.md", "yaml") + listings("modding.md", "yaml"),
    ids=lambda _: "",
)
def test_yaml_listings_load_without_warnings_and_nobody_fails(listing, tmp_path):
    (tmp_path / "listing.yaml").write_text(listing, "utf-8")
    world = load(tmp_path / "listing.yaml")
    assert warnings_about(world) == []
    assert not [event for event in world.step(100) if event.kind in ("failed", "refused")]


def test_the_small_settlement_is_built_fed_and_put_to_bed(tmp_path):
    (tmp_path / "listing.yaml").write_text(listings("work.md", "yaml")[0], "utf-8")
    world = load(tmp_path / "listing.yaml")
    assert warnings_about(world) == []
    events = [(event.kind, event.details.get("what", "").partition("-")[0]) for event in world.step(800)]
    assert {("rooms_changed", "hut"), ("used", "counter"), ("got_on", "bunk")} <= set(events)
    assert sum(kind == "built" for kind, _ in events) == 16


def test_the_reference_is_current():
    is_current = entworld("schema", "--markdown").out == (DOCS / "reference.md").read_text("utf-8")
    assert is_current, f"a declaration has changed; run: {COMMAND}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall("^#+ (.*)", path.read_text("utf-8"), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], target


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_have_the_flags_that_they_are_given(page):
    known = {" ".join(line.split()[1:3]) for line in command_lines()}
    for name, rest in re.findall(r"(?:^|[`/]|\$ )entworld (\w+)( [^`\n]*)", page.read_text("utf-8"), re.M):
        assert {f"{name} {flag}" for flag in re.findall(r" (--[\w-]+)", rest)} <= known
