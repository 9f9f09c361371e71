"""Files as people save them give the result of a clean one, or an error that names the cause."""

import re
import unicodedata

import pytest
from drafts import errors_in, errors_of, get, load_text, on_a_corridor, write
from samples import FILES, write_samples

from entworld.components import Needs
from entworld.content import load
from entworld.tools.embedding import room_at
from entworld.tools.testing import picture

HARMLESS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t \n").encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\t\n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text).encode(),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("saving", HARMLESS)
def test_the_same_world_however_the_file_was_saved(name, saving):
    clean, other = write_samples("clean"), write_samples("Účty a výkazy")
    (other / name).write_bytes(HARMLESS[saving](FILES[name]))
    assert load(other / name).hash() == load(clean / name).hash()


@pytest.mark.parametrize("name", ["town.yaml", "town.tmx", "town.tmj", "town.ldtk"])
@pytest.mark.parametrize("encoding", ["cp1250", "cp1252", "utf-16-le"])
def test_an_encoding_that_cannot_be_told_is_refused(name, encoding):
    (error,) = errors_of(write(name, FILES[name].encode(encoding)))
    assert re.fullmatch(rf"{name}:\d+:\d+: this is not UTF-8 text; save the file as UTF-8", error)


def test_quoted_numbers_are_numbers():
    quoted = re.sub(r"(?<=[ \[])(\d[\d.]*)(?=[,\]}\n])", r'"\1"', FILES["town.yaml"])
    assert quoted.count('"') > 30
    assert load_text(quoted).hash() == load_text(FILES["town.yaml"]).hash()


@pytest.mark.parametrize("spelling", [r'"\1"', r"\1.0"])
@pytest.mark.parametrize("name", ["town.tmj", "town.ldtk"])
def test_numbers_in_json_can_be_quoted_or_have_a_point(spelling, name):
    respelt = re.sub(r"(?<= )(\d+)(?=[,\n])", spelling, FILES[name])
    assert load(write(f"other/{name}", respelt)).hash() == load(write(name, FILES[name])).hash()


def test_paths_from_windows_and_macos_are_found():
    write(unicodedata.normalize("NFD", "díly/lidé.yaml"), "entities: {anna: {is: ent}}")
    assert load_text(on_a_corridor(r"include: [Díly\LIDÉ.yaml]")).names() == ["anna"]


def test_yaml_does_not_change_what_was_typed():
    world = load_text("""
        map: {floors: {on: '..'}, rooms: {010: [0, 0, on]}}
        entities:
          no: {is: ent, in: 010, needs: {12:30: {rate: 1e-3, level: 010}}}
    """)
    need = get(world, "no", Needs).entries["12:30"]
    assert (need.rate, need.start, room_at(world, (0, 0))) == (0.001, 10, "010")


def drawn(rows, sign="|"):
    return f"map:\n  floors:\n    ground: {sign}\n" + "".join(f"      {row}\n" for row in rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nticks: 2\nseed: 3\n" + drawn(["."]), "3:1: 'seed' is given twice, on line 1 and line 3"),
        (
            drawn(["."]) + "entities:\n  a:\n    Look:\n      colour: #f00",
            '8:7: #f00 is read as a comment; quote it: "#f00"',
        ),
        (drawn(["."]) + "entities: {a: {Mover: {speed: 0,5}}}", "5:33: a comma separates entries"),
        (drawn(["."]) + "Entities: {}", "5:1: unknown key 'Entities'; did you mean entities?"),
        (drawn(["."]) + "entities: {a: {is: Ent}}", "5:20: unknown prototype 'Ent'; did you mean ent?"),
        ("map:\n\tfloors: {}", "indent with spaces, not tabs"),
        (drawn([".\t."]), "at [1, 0] is not in the legend; draw with spaces, not tabs"),
        (drawn(["  ###", "###.#", "#####"]), "5:7: this row is indented less than the first, so YAML reads it as a co"),
        (drawn(["  ...", "# ..#"]), "5:7: this row is indented less than the first"),
        (drawn(["  ...", "....."]), "begin it with |2 instead of |"),
        (drawn(["...", ".c."], ">"), "3:13: YAML joins these rows into one; begin the drawing with |"),
        (drawn(["...", "..."], ""), "4:7: YAML joins these rows into one"),
        (drawn(["###", "#.#"], ""), "YAML takes # for a comment"),
        (drawn(["- ...", "- #.#"], ""), "YAML takes # for a comment"),
        ("seed:\xa01\nticks: 2", "has a no-break space"),
        ("```yaml\nseed: 1\n```", "take out the lines with ```"),
        ("seed: 1\x07", "1:8: there is a control character here"),
        (drawn(["."]) + "---\nseed: 1", "5:1: a second YAML document"),
    ],
)
def test_what_is_ambiguous_gets_its_cause(text, message):
    assert message in "\n".join(errors_in(text))


def test_a_first_row_can_be_indented_and_a_comment_can_follow():
    world = load_text(drawn(["  .", "#.."], "|2") + "    # the cellar is still to come\n")
    assert picture(world) == "##.\n#.."
