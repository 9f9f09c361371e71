"""The files of a new mod."""

import json
import re
from pathlib import Path
from string import Template

from ..content.docgen.schema import json_schema
from ..ecs.schema.nodes import error_at
from .explaining import rulebook_of
from .parallel.recipe import Recipe

_FOR_EDITORS = "# yaml-language-server: $$schema=schema.json\n"
_FILES = {
    "pack.yaml": _FOR_EDITORS
    + """pack:
  name: $name
  description: Greeters, who count the hellos that they have said.
  demo: demo.yaml  # loaded when the pack is run by itself, and left out when it is a --mod
plugins: [$module.py]
""",
    "prototypes.yaml": _FOR_EDITORS
    + """prototypes:
  greeter:
    is: ent
    Manners: {greeting: Good morning}
""",
    "demo.yaml": _FOR_EDITORS
    + """map:
  floors:
    ground: |
      #########
      #...#...#
      #...+...#
      #########

entities:
  anna: {is: greeter, at: [1, 1], do: [{greet: bert}]}
  bert: {is: ent, at: [7, 1]}
""",
    "$module.py": '''from entworld.ecs import EntityName, component, field
from entworld.systems.brain import Actor, Behaviour, Outcome, behaviour


@component
class Manners:
    """How an ent greets others."""

    greeting: str = field(default="Hello", doc="What it says.")
    greeted: int = field(default=0, internal=True)


@behaviour
class Greet(Behaviour):
    """Walk up to someone and greet them."""

    who: EntityName

    def start(self, me: Actor) -> Outcome:
        return me.call({"pursue": self.who}, then=self.speak)

    def speak(self, me: Actor) -> Outcome:
        manners = me.get(Manners)
        manners.greeted += 1
        me.emit("said", text=f"{manners.greeting}, {self.who}!")
        return me.done()
''',
    "pytest.ini": "# The mod's tests take no settings from a project round it.\n[pytest]\n",
    "test_$module.py": """from pathlib import Path

from $module import Manners

from entworld.content import load
from entworld.tools.testing import Scene

PACK = Path(__file__).parent


def test_anna_greets_bert():
    with Scene(load(PACK, trust=True)) as play:
        play.run(limit=50)
        play.expect("said", who="anna", text="Good morning, bert!")
        assert play.world.get(play.world.named("anna"), Manners).greeted == 1
""",
}


def make_starter(folder: Path) -> list[Path]:
    """Write a mod into a folder that is new or empty, and return its files."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise error_at(str(folder), "this exists already, and is not an empty folder")
    name = re.sub(r"[^a-z0-9]+", "_", folder.resolve().name.lower()).strip("_")
    name = name if name[:1].isalpha() and name not in ("base", "plugins", "scenario") else f"my_{name}"
    words = {"name": name, "module": f"{name}_plugin"}  # the suffix keeps it clear of Python's own modules
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in _FILES.items():
        (folder / Template(file).substitute(words)).write_text(Template(text).substitute(words), encoding="utf-8")
    schema = json_schema(rulebook_of(Recipe(folder, trust=True)).registry)
    (folder / "schema.json").write_text(json.dumps(schema), encoding="utf-8")
    return sorted(each for each in folder.iterdir() if each.is_file())
