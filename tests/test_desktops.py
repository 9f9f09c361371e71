"""What Windows and macOS do differently, tested by giving the code their paths, errors and values."""

import errno
import io
import os
import pickle
import re
import shutil
import tomllib
import zipfile
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from unittest import mock

import pytest
from commands import entworld
from drafts import write
from packaging.requirements import Requirement
from samples import TMX

from entworld.content import ContentError, load, save
from entworld.content.io.files import BUNDLED, Bundle
from entworld.content.saves import save_files
from entworld.content.saves.saving import saved_from
from entworld.ecs.atomic_write import replacing
from entworld.tools.outputs import check_writable
from entworld.tools.parallel import executor
from entworld.tools.parallel.recipe import Recipe
from entworld.tools.testing import picture

ROOT = Path(__file__).parents[1]
PLUGIN = "from entworld.ecs import component\n\n\n@component\nclass Mood:\n    level: int = 3\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    (tmp_path / "alice").mkdir()
    monkeypatch.chdir(tmp_path / "alice")


def text_of(save):
    with zipfile.ZipFile(save) as archive:
        return b"".join(archive.read(name) for name in archive.namelist()).replace(b"\0", b"").decode("latin-1")


def opened_elsewhere(save, monkeypatch, **options):
    """With the author's folder gone."""
    folder = Path.cwd()
    (folder.parent / "bob/deep").mkdir(parents=True)
    shutil.copy(save, folder.parent / "bob/deep")
    monkeypatch.chdir(folder.parent / "bob/deep")
    shutil.rmtree(folder)
    return load(save, **options)


SOURCES = {
    "relative": lambda here: load("game/s.yaml", trust=True),
    "absolute": lambda here: load(here / "game/s.yaml", trust=True),
    "a dict": lambda here: load({"map": {"file": here / "maps/town.tmx"}}, plugins=[here / "game/mood.py"]),
    "a setting": lambda here: load("game/s.yaml", trust=True, set=[f"map.file={here}/maps/town.tmx"]),
    "a parameter": lambda here: load({"params": {"at": str(here)}, "map": {"file": "${at}/maps/town.tmx"}}),
    "an include": lambda here: load({"include": [str(here / "game/s.yaml")]}, trust=True),
    "bundled, with a mod": lambda here: load("house", mods=[here / write("mod.yaml", "ticks: 9")]),
    "a network": lambda here: load("thirteen_roads", set={"battle.forces.red.commander": f"net:{network(here)}"}),
}


def network(folder):
    return shutil.copy(max((BUNDLED / "networks").glob("*.npz")), folder / "net.npz")


@pytest.mark.parametrize("source", SOURCES)
def test_a_save_holds_no_absolute_path_and_opens_without_its_folders(source, monkeypatch):
    write("maps/town.tmx", TMX)
    write("game/mood.py", PLUGIN)
    write("game/s.yaml", "plugins: [mood.py]\nmap: {file: ../maps/town.tmx}\nentities: {René: {Mood: {}}}")
    world = SOURCES[source](Path.cwd())
    save(world, "first.save")
    assert "alice" not in text_of("first.save") and BUNDLED.as_posix() not in text_of("first.save")
    save(opened_elsewhere("first.save", monkeypatch, trust=True), "second.save")
    assert "bob" not in text_of("second.save")
    assert load("second.save", trust=True).hash() == world.hash()


def test_text_that_looks_like_a_path_stays_and_a_path_inside_a_map_is_followed(monkeypatch):
    tileset = write("art/set.tsx", '<tileset><tile id="0" type="wall"/></tileset>').absolute()
    layer = '<layer width="2" height="1"><data encoding="csv">2,1</data></layer>'
    size = 'width="2" height="1" tilewidth="8" tileheight="8"'
    write("m.tmx", f'<map orientation="orthogonal" {size}><tileset firstgid="1" source="{tileset}"/>{layer}</map>')
    order = {"tick": 1, "order": {"who": "a", "do": [{"say": str(tileset)}]}}
    save(load({"map": {"file": "m.tmx"}, "entities": {"a": {"is": "ent", "at": [0, 0]}}, "timeline": [order]}), "s")
    world = opened_elsewhere("s", monkeypatch)
    assert picture(world).startswith("A#")
    assert [event.text for event in world.step(3) if event.kind == "said"] == [str(tileset)]


@pytest.mark.parametrize("typed", ["game\\s.yaml", "C:\\Users\\alice\\game\\s.yaml"])
@pytest.mark.parametrize("release", ["0.1.0", "this"])
def test_a_save_made_on_windows_opens(typed, release, monkeypatch):
    write("game/maps/town.tmx", TMX)
    world = load(write("game/s.yaml", "map: {file: maps\\town.tmx}"))
    saved, asked = saved_from(world), (PureWindowsPath(typed).parent / "maps/town.tmx").as_posix()
    key = "C:/Users/alice/game/maps/town.tmx"
    bundle = Bundle("C:/Users/alice", {key: TMX.encode()}, {asked: key})
    root = saved.content.documents[0].root
    for node in (root, root.value["map"], root.value["map"].value["file"]):
        node.place, node.key_place = replace(node.place, file=typed), None
    saved = replace(saved, content=replace(saved.content, origin=replace(saved.content.origin, bundle=bundle)))
    as_they_are = mock.patch.object(save_files, "made_portable", lambda *content: (*content, str))
    with as_they_are if release == "0.1.0" else nullcontext():
        save_files.write_save(Path("s.save"), saved)
    assert ("alice" in text_of("s.save")) == (release == "0.1.0")
    assert opened_elsewhere("s.save", monkeypatch).hash() == world.hash()


@pytest.mark.parametrize("scenario", ["game\\s.yaml", PureWindowsPath("C:\\Users\\alice\\game\\s.yaml")])
def test_a_task_made_on_windows_runs(scenario):
    from entworld.tools.parallel.cluster import _TaskPickler

    contents = {"game/s.yaml": "map: {file: 'C:\\Users\\alice\\town.tmx'}", "town.tmx": TMX, "mods/a.yaml": "seed: 7"}
    bundle = Bundle("C:/Users/alice", {f"C:/Users/alice/{name}": text.encode() for name, text in contents.items()})
    task = io.BytesIO()
    _TaskPickler(task, {}).dump(Recipe(scenario, mods=(".\\mods\\a.yaml",), bundle=bundle))
    assert b"WindowsPath" not in task.getvalue()
    world = pickle.loads(task.getvalue()).load()
    assert (world.seed, world.names()) == (7, ["René"])


@pytest.mark.parametrize(("platform", "allowed"), [("win32", 61), ("linux", 96)])
def test_windows_gets_no_more_workers_than_it_allows(platform, allowed, monkeypatch):
    monkeypatch.setattr(executor, "sys", mock.Mock(platform=platform))
    monkeypatch.setattr(executor, "cores", lambda: 96)
    with mock.patch.object(executor, "_ProcessPool") as pool, executor.executor(executor.Workers()):
        assert pool.call_args.args[0] == allowed


def test_a_read_only_folder_on_windows_is_tried_once():
    """There, `os.access` calls any folder writable, and `tempfile` then tries two billion names."""
    path, refusal = Path("out.csv"), PermissionError(errno.EACCES, "Access is denied")
    windows = mock.Mock(wraps=os, O_RDWR=os.O_RDWR)
    windows.name, windows.open = "nt", mock.Mock(side_effect=[refusal] * 3)
    with (
        mock.patch("tempfile._os", windows),
        mock.patch("os.open", windows.open),
        pytest.raises(ContentError, match=r"out\.csv: cannot write there: Access is denied"),
    ):
        check_writable(path)
    assert windows.open.call_count == 1


@pytest.fixture
def open_in_a_spreadsheet(monkeypatch):
    def refusing(source, target, rename=os.replace):
        if Path(target).name == "study.csv":
            raise PermissionError(errno.EACCES, "Access is denied", str(source), 5, str(target))
        rename(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    return write("study.csv", "old")


def test_results_are_kept_when_their_file_is_open_in_a_spreadsheet(open_in_a_spreadsheet):
    result = entworld("run", "two_floors", "--ticks", 3, "--quiet", "--metrics", "study.csv")
    assert result.status == 2 and "study.csv: Access is denied" in result.err and "as study (2).csv" in result.err
    assert open_in_a_spreadsheet.read_text() == "old"
    assert "ticks" in Path("study (2).csv").read_text() and Path("study.ents.csv").exists()


def test_files_that_are_finished_together_are_all_kept(open_in_a_spreadsheet):
    with pytest.raises(PermissionError), ExitStack() as stack:
        for name in ("first.csv", "study.csv", "last.csv"):
            stack.enter_context(replacing(Path(name))).write_text("new")
    found = {path.name: path.read_text() for path in Path().iterdir()}
    assert found == {"first.csv": "new", "study.csv": "old", "study (2).csv": "new", "last.csv": "new"}


@pytest.mark.parametrize(
    ("platform", "machine", "newest"),
    [("darwin", "x86_64", "0.62.1"), ("darwin", "arm64", "0.68.0"), ("linux", "x86_64", "0.68.0")],
)
def test_an_intel_mac_gets_a_numba_that_has_a_wheel(platform, machine, newest):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    versions = ["0.62.1", "0.63.0", "0.68.0"]
    for each in map(Requirement, listed):
        applies = not each.marker or each.marker.evaluate({"sys_platform": platform, "platform_machine": machine})
        versions = list(each.specifier.filter(versions)) if each.name == "numba" and applies else versions
    assert versions[-1] == newest


def test_the_readme_has_its_commands_in_a_form_that_powershell_5_takes():
    readme = (ROOT / "README.md").read_text("utf-8")
    for_windows = re.search(r"```powershell\n(.*?)```", readme, re.S)[1].splitlines()
    for_others = re.findall(r"^python3 .*", readme, re.M)
    translated = [
        line.replace(" && ", "; ").replace("python3", "py").replace(".venv/bin/", ".venv\\Scripts\\python -m ")
        for line in for_others
    ]
    assert for_windows == translated and len(translated) == 2
    assert " -e " not in for_others[0]  # setuptools makes that an import hook, which no editor follows
