"""A scenario is a list of documents, each of which belongs to a pack."""

from dataclasses import dataclass
from pathlib import Path

from ...ecs.schema.nodes import Node
from ..io.files import BUNDLED, locate

FORMAT = 1
PACKS = BUNDLED / "packs"
SCENARIOS = BUNDLED / "scenarios"
SCENARIO_PACK = "scenario"
SETTINGS_FILE = "--set"


@dataclass(slots=True)
class Document:
    pack: str
    root: Node

    @property
    def is_settings(self) -> bool:
        return self.root.place.file == SETTINGS_FILE

    def entry(self, key: str) -> Node:
        """A top-level entry, which is null if it is not given."""
        return self.root.mapping().get(key) or Node(None, self.root.place)


def bundled() -> dict[str, Path]:
    """The scenarios that come with the package."""
    return {path.stem: path for path in sorted(SCENARIOS.glob("*.yaml"))}


def beside(node: Node) -> Path:
    """The path that a node gives, relative to the file that it stands in."""
    return locate(Path(node.place.file).parent if node.place.line else Path(), node.text())


def merge(documents: list[Document]) -> Node:
    """One tree, in which later documents win. Each file's timeline adds to the earlier ones'."""
    merged = Node({}, documents[0].root.place)
    for document in documents:
        entries = {key: entry for key, entry in document.root.mapping().items() if not entry.is_null}
        if document.is_settings:
            entries = document.root.mapping()
        elif "timeline" in entries and "timeline" in merged.value:
            timeline = entries["timeline"]
            entries["timeline"] = Node(merged.value["timeline"].items() + timeline.items(), timeline.place)
        merged = merged.merged_with(Node(entries, document.root.place))
    return merged
