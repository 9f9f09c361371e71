"""Users' own images. What each pixel should be is worked out from the four tiles of `TILES`."""

import struct
import zlib
from contextlib import closing
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from commands import entworld
from drafts import errors_in, get, write
from levels import BLUE, GREEN, ORANGE, PINK, RED, TEAL, TILES, YELLOW, entity, ldtk, level, png, tile, warnings_of
from PIL import Image, ImageFont
from samples import write_samples
from watching import SIZE, Desk, screen, x_server

from entworld.components import Look
from entworld.content import load, save
from entworld.content.lint.scenario_warnings import warnings_about
from entworld.tools.embedding import pose
from entworld.tools.viewer import art_benchmark, lettering, picture, theme
from entworld.tools.viewer.atlas import paint_text, text_width
from entworld.tools.viewer.raster import render
from entworld.tools.viewer.window import Window

H, V, D = 1 << 31, 1 << 30, 1 << 29
NOTHING = tuple(round(255 * each) for each in theme.BACKDROP[:3])
TILESET = '<tileset firstgid="1" tilewidth="10" tileheight="10"><image source="tiles.png"/></tileset>'


@pytest.fixture(autouse=True)
def with_tiles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("tiles.png", TILES)


def tmx(*body, tileset=TILESET, size=(2, 2), more=""):
    head = f'<map orientation="orthogonal" width="{size[0]}" height="{size[1]}" tilewidth="10" tileheight="10" {more}>'
    return write("m.tmx", "\n".join([head, tileset, *body, "</map>"]))


def layer(*gids, more="", size=(2, 2)):
    data = ",".join(map(str, gids))
    return f'<layer width="{size[0]}" height="{size[1]}" {more}><data encoding="csv">{data}</data></layer>'


class Shot:
    def __init__(self, source, ratio=1):
        self.desk, self.ratio = Desk(load(source) if isinstance(source, Path) else source), ratio
        self.desk.viewer.stage.switches["names"] = False
        self.again()

    def again(self):
        self.image = render(self.desk.viewer.draw(*SIZE, self.ratio).scene())
        return self

    def at(self, x, y, floor=0):
        stage = self.desk.viewer.stage
        point = stage.camera.to_screen(stage.plan.points([x - 0.5, y - 0.5, floor]))[0]
        return self.image.getpixel(tuple((point * self.ratio).astype(int).tolist()))

    def corners(self, x, y, floor=0):
        """Of a tile, in reading order."""
        return [self.at(x + right, y + down, floor) for down in (0.25, 0.75) for right in (0.25, 0.75)]


@pytest.mark.parametrize(
    ("flips", "corners"),
    [
        (0, [RED, GREEN, BLUE, YELLOW]),
        (H, [GREEN, RED, YELLOW, BLUE]),
        (V, [BLUE, YELLOW, RED, GREEN]),
        (D, [RED, BLUE, GREEN, YELLOW]),
        (D | H, [BLUE, RED, YELLOW, GREEN]),  # a quarter turn clockwise
        (D | V, [GREEN, YELLOW, RED, BLUE]),
        (D | H | V, [YELLOW, GREEN, BLUE, RED]),
    ],
)
def test_flipped_tiles(flips, corners):
    assert Shot(tmx(layer(2, 1 | flips, 2, 2))).corners(1, 0) == corners


def test_layers_are_stacked_hidden_faded_tinted_and_moved():
    faded = f'<group opacity="0.5">{layer(0, 0, 4, 0, more="""tintcolor="#0000ff" """)}</group>'
    moved = layer(0, 3, 0, 0, more='offsetx="5" offsety="14"')
    shot = Shot(tmx(layer(2, 2, 2, 2), layer(3, 0, 0, 0), layer(4, 4, 4, 4, more='visible="0"'), faded, moved))
    assert shot.corners(0, 0) == [TEAL, ORANGE, ORANGE, ORANGE]
    assert shot.corners(0, 1)[0] == pytest.approx((128, 64, 128), abs=1)
    assert shot.corners(1, 1) == [ORANGE, ORANGE, ORANGE, TEAL]


def test_a_sheet_with_margins_and_a_transparent_colour_and_a_tall_tile_of_a_collection():
    write("spaced.png", png([[RED] * 5, [RED, GREEN, RED, PINK, RED], [RED] * 5], 10))
    write("tall.png", png([[BLUE], [YELLOW]], 10))
    spaced = 'tilewidth="10" tileheight="10" margin="10" spacing="10"><image source="spaced.png" trans="ff00ff"/>'
    tall = '<tile id="3"><image source="tall.png"/></tile>'
    sets = f'<tileset firstgid="1" {spaced}</tileset><tileset firstgid="9">{tall}</tileset>'
    shot = Shot(tmx(layer(0, 1, 12, 2), tileset=sets, more='backgroundcolor="#008080"'))
    assert [shot.at(x + 0.5, y + 0.5) for y in (0, 1) for x in (0, 1)] == [BLUE, GREEN, YELLOW, TEAL]


def test_image_layers_repeat_and_tile_objects_turn_about_their_anchor():
    write("sky.png", png([[BLUE, PINK]], 5))
    sky = '<imagelayer repeatx="1" offsety="5"><image source="sky.png"/></imagelayer>'
    turned = '<objectgroup><object gid="1" x="10" y="10" width="10" height="10" rotation="90"/></objectgroup>'
    shot = Shot(tmx(sky, turned, layer(0, 0, 0, 0)))
    assert shot.corners(1, 0) == [NOTHING, NOTHING, BLUE, PINK]
    assert shot.corners(1, 1) == [BLUE, RED, YELLOW, GREEN]


def test_an_entity_takes_its_tile_along_under_the_layers_above_it_and_p_shows_the_plan():
    anna = '<objectgroup><object name="anna" type="ent" gid="1" x="0" y="10" width="10" height="10"/></objectgroup>'
    path = tmx(layer(2, 2, 2, 2), anna, layer(0, 3, 0, 0))
    shot = Shot(load({"map": {"file": path}, "entities": {"anna": {"do": [{"go_to": [1, 0]}]}}}))
    assert shot.corners(0, 0) == [RED, GREEN, BLUE, YELLOW]
    shot.desk.world.step()
    assert shot.again().corners(0, 0) == [ORANGE] * 4 and shot.corners(1, 0) == [TEAL, GREEN, BLUE, YELLOW]
    shot.desk.viewer.key_down("P")
    assert not {ORANGE, TEAL, GREEN, BLUE} & {*shot.again().corners(0, 0), *shot.corners(1, 0)}


def test_a_rebuilt_tile_and_a_locked_door_show_over_the_art():
    door = '<objectgroup><object type="door" x="10" y="10" width="10" height="10"/></objectgroup>'
    shot = Shot(tmx(layer(2, 2, 2, 2), door))
    assert {shot.at(0.5, 0.5), shot.at(1.5, 1.5), shot.at(1.5, 0.5)} == {ORANGE}
    shot.desk.world.apply(set_tile={"at": [0, 0], "to": "#"}, lock=[1, 1])
    shot.desk.world.step()
    assert ORANGE not in (shot.again().at(0.5, 0.5), shot.at(1.5, 1.5)) and shot.at(1.5, 0.5) == ORANGE


@pytest.mark.parametrize(("side", "ratio"), [(31, 1), (47, 1.5), (90, 2), (700, 1)])
def test_no_gap_shows_between_tiles_or_textures_at_any_zoom(side, ratio):
    shot = Shot(tmx(layer(*[2] * side**2, size=(side, side)), size=(side, side)), ratio)
    box = shot.desk.viewer.stage.camera.box_on_screen(shot.desk.viewer.stage.plan.bounds).grown(-1)
    inside = shot.image.crop([round(each * ratio) for each in (box.x, box.y, box.right, box.bottom)])
    assert [colour for _, colour in inside.getcolors()] == [ORANGE]


def test_an_ldtk_level_has_its_background_values_tiles_and_entities_on_each_floor():
    key = entity("Key", 10, 10, size=(10, 10), defUid=7, __tile={"tilesetUid": 9, "x": 10, "y": 0, "w": 10, "h": 5})
    hall = level(
        "Hall",
        ["..", ".."],
        key,
        auto=[tile(0, 0, 1), tile(0, 0, 2), tile(10, 0, 0, f=3)],
        decor=[tile(0, 10, 1, a=0.5)],
    )
    shot, grey = Shot(ldtk(hall, level("Loft", ["#."], at=(0, 10), depth=2))), (64, 64, 64)
    assert shot.corners(0, 0) == [TEAL, ORANGE, ORANGE, ORANGE] and shot.corners(1, 0) == [YELLOW, BLUE, GREEN, RED]
    assert shot.at(0.5, 1.5) == pytest.approx((160, 96, 32), abs=1)
    assert shot.corners(1, 1) == [ORANGE, ORANGE, grey, grey]
    assert (shot.at(0.5, 1.5, 1), shot.at(1.5, 1.5, 1)) == ((0, 0, 128), grey)


def header_of(width, height):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    return TILES[:8] + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)) + chunk(b"IDAT", b"")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "there is no such file"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n", "it is none of PNG, JPEG, GIF, BMP, WEBP"),
        (TILES[:60], "it is damaged"),
        (header_of(8193, 8192), "it is larger than the limit of 67,108,864 pixels"),
        (header_of(10**6, 10**6), "it is larger than the limit of 67,108,864 pixels"),
        (header_of(1, 40_000), "32,768 on a side"),
    ],
    ids=range(6),
)
def test_an_image_that_cannot_be_used_is_one_warning_and_the_plan_shows(contents, cause):
    path = tmx(layer(1, 2, 3, 4, more='class="floor"'), '<objectgroup><object type="wall"/></objectgroup>')
    intact = load(path).hash()
    write("tiles.png", contents) if contents else Path("tiles.png").unlink()
    (warning,) = warnings_of(path)
    assert warning.startswith("the image tiles.png is not drawn: ") and cause in warning
    assert load(path).hash() == intact and picture(load(path)) == picture(load(path), plain=True)


def test_images_have_a_limit_together(monkeypatch):
    monkeypatch.setattr("entworld.content.io.images.MAX_PIXELS", 799)
    looks = {name: {"Look": {"image": write(f"{name}.png", TILES)}} for name in "ab"}
    (warning,) = warnings_about(load({"map": {"floors": {"ground": "."}}, "entities": looks}))
    assert (
        warning.message == "the image b.png is not drawn: with it, the images are past the limit of 799 pixels in all"
    )


def shade(row, column):
    return 40 * row + 10, 40 * column + 10, 200


GUARD = """
    map: {floors: {ground: ["....", "....", "...."]}}
    entities:
      stove: {is: stove, at: [3, 1], Usable: {ticks: 5, verb: stirs}}
      anna:
        is: ent
        at: [1, 1]
        Look: {image: ../art/guard.png, frame: [4, 4], facings: [south, east, north],
               frames: {walk: [1], stirs: [2, 3]}}
"""


def test_a_sheet_shows_facing_and_activity_and_travels_with_a_save():
    sheet = [[colour for column in range(4) for colour in (shade(row, column), RED)] for row in range(3) for _ in "12"]
    image = write("art/guard.png", png(sheet, 2))
    save(load(write("game/s.yaml", GUARD).absolute()), "s.save")
    image.unlink()
    shot = Shot(world := load("s.save"))
    assert shot.corners(1, 1)[:2] == [shade(0, 0), RED] and get(world, "anna", Look).image == "guard.png"
    for way, tile_, shown in [
        ("north", (1, 0), [shade(2, 1), RED]),
        ("west", (0, 0), [RED, shade(1, 1)]),  # the eastern row, mirrored
        ("stand", (0, 0), [RED, shade(1, 0)]),
    ]:
        world.apply(steer={"who": "anna", "do": way})
        world.step()
        assert shot.again().corners(*tile_)[:2] == shown
    world.apply(steer={"who": "anna", "do": "release"}, place={"who": "anna", "at": [3, 2]})
    world.step()
    world.apply(order={"who": "anna", "do": [{"use": "stove"}]})
    assert [world.step() is None or shot.again().corners(3, 2)[0] for _ in range(4)] == [
        shade(2, n) for n in (2, 2, 3, 3)
    ]


def test_a_tall_image_stands_on_its_tile_and_a_system_may_change_it():
    write("tall.png", png([[BLUE], [YELLOW]], 3))
    tree = {"is": "tree", "at": [0, 1], "Look": {"image": "tall.png"}}
    shot = Shot(world := load({"map": {"floors": {"ground": [".", "."]}}, "entities": {"oak": tree}}))
    assert (shot.at(0.5, 0.5), shot.at(0.5, 1.5)) == (BLUE, YELLOW)
    get(world, "oak", Look).image = write("red.png", png([[RED]])).name
    assert shot.again().at(0.5, 1.5) == RED and shot.at(0.5, 0.5) != BLUE
    with pytest.raises(ValueError, match="frame: expected a width and a height"):
        get(world, "oak", Look).frame = 0, 4


def test_two_images_of_one_name_stay_apart():
    for name, x, colour in (("a", 0, RED), ("b", 1, BLUE)):
        write(f"{name}/it.png", png([[colour]]))
        write(f"{name}/it.yaml", f"entities: {{{name}: {{at: [{x}, 0], Look: {{image: it.png}}}}}}")
    shot = Shot(write("s.yaml", "include: [a/it.yaml, b/it.yaml]\nmap: {floors: {ground: ..}}"))
    assert (shot.at(0.5, 0.5), shot.at(1.5, 0.5)) == (RED, BLUE)


def test_faults_of_a_look_have_their_place():
    (warning,) = warnings_about(load(write("game/s.yaml", GUARD)))
    assert str(warning).startswith("game/s.yaml:7:19: the image game/../art/guard.png is not drawn")
    assert "s.yaml:7:" in errors_in(GUARD.replace("[4, 4]", "[4, 0]"))[0]
    write("art/guard.png", png([[RED] * 3] * 3, 4))
    (warning,) = warnings_about(load("game/s.yaml"))
    assert warning.message == "anna needs frame 3 for 3 facings, but guard.png has only 3 by 3 frames"


def test_a_film_has_the_art_unless_it_is_plain():
    path = tmx(layer(2, 2, 2, 2))
    for flags, has_art in (([], True), (["--plain"], False)):
        assert entworld("view", path, "--no-window", "--record", "f.gif", "--ticks", 1, *flags).status == 0
        assert (ORANGE in [colour for _, colour in Image.open("f.gif").convert("RGB").getcolors()]) == has_art


def test_the_window_shows_the_art_as_a_film_does(monkeypatch):
    monkeypatch.setenv("DISPLAY", x_server())
    shot = Shot(write_samples("samples") / "art.tmx")
    with closing(Window(shot.desk.viewer, SIZE)) as window:
        from pyglet import gl

        window.native.set_location(0, 0)
        window.native.dispatch_events()
        window.show()
        gl.glFinish()
        shown = np.asarray(screen(x_server()).crop((0, 0, *SIZE)), int)
    assert (abs(shown - np.asarray(shot.image)).max(axis=2) > 8).mean() < 0.002


@pytest.fixture
def font_in(monkeypatch):
    """Makes a folder the only one with a font. That has Hebrew and Georgian letters, which the bundled one lacks."""
    try:
        data = Path(ImageFont.truetype("DejaVuSans.ttf").path).read_bytes()
    except OSError:
        pytest.skip("DejaVu Sans is not installed")

    def forget():
        for each in (lettering._installed, lettering._source_of, text_width):
            each.cache_clear()

    def put(platform, folder):
        monkeypatch.setattr(lettering, "sys", mock.Mock(platform=platform))
        for name in ("HOME", "WINDIR", "XDG_DATA_DIRS", "XDG_DATA_HOME"):
            monkeypatch.setenv(name, str(Path.cwd()))
        write(f"{folder}/broken.ttf", "no font")
        write(f"{folder}/deep/Some.TTF", data)
        forget()

    yield put
    forget()


@pytest.mark.parametrize(("platform", "folder"), [("linux", "fonts"), ("win32", "Fonts"), ("darwin", "Library/Fonts")])
def test_letters_that_the_bundled_font_lacks_come_from_the_machines(font_in, platform, folder):
    names = "Anna שרה", "Anna דוד", "Anna ანა"
    font_in(platform, "elsewhere")
    boxes, latin = [paint_text(name, 12, False) for name in names], paint_text("Žofie Ян", 12, False)
    assert boxes[0] == boxes[1] == boxes[2]
    font_in(platform, folder)
    assert len({paint_text(name, 12, False).tobytes() for name in names} - {boxes[0].tobytes()}) == 3
    assert paint_text("Žofie Ян", 12, False) == latin


def test_the_benchmark_of_art_draws_tiles_and_sprites(monkeypatch):
    monkeypatch.setenv("DISPLAY", x_server())
    monkeypatch.setattr(art_benchmark, "WINDOW_SIZE", (320, 240))
    world = load(art_benchmark.textured_scenario(Path(), 5, 8))
    assert [each.message[:17] for each in warnings_about(world)] == ["no tile is a wall"]
    assert len(picture(world).getcolors(10**6)) > 10 * len(picture(world, plain=True).getcolors(10**6))
    assert min(min(each) for each in art_benchmark.frame_times(5, 8, 1).values()) > 0


def test_a_blow_shows_the_frames_of_attack_and_a_name_stands_above_a_tall_picture():
    write("tall.png", png([[RED, GREEN]] * 2, 4))
    look = {"image": "tall.png", "frame": [4, 8], "frames": {"attack": [1]}}
    sword = {"weapons": {"sword": {"damage": 1, "best": [0, 1], "reach": 2}}}
    anna = {"is": "ent", "at": [2, 3], "Look": look, "Armed": sword, "do": [{"attack": "bo"}]}
    world = load({"map": {"size": [6, 5]}, "entities": {"anna": anna, "bo": {"is": "ent", "at": [1, 3], "Health": {}}}})
    shot = Shot(world)
    shot.desk.viewer.stage.switches["names"] = True
    assert {shot.again().at(2.5, 2 + tenths / 10) for tenths in range(1, 10)} == {RED}
    world.step()
    assert shot.again().at(2.5, 2.5) == GREEN and pose(world, "anna").facing == "west"


def test_the_name_of_a_room_stands_out_from_art_of_any_colour():
    write("grey.png", png([[(118, 110, 94)]], 10))
    tmx(layer(*[1] * 18, size=(6, 3)), tileset=TILESET.replace("tiles.png", "grey.png"), size=(6, 3))
    shot = Shot(load({"map": {"file": "m.tmx", "rooms": {"armoury": [0, 0]}}}))
    without = np.asarray(shot.image.convert("L"), int)
    shot.desk.viewer.stage.switches["names"] = True
    change = (np.asarray(shot.again().image.convert("L"), int) - without)[without == without[len(without) // 2, 200]]
    assert change.max() > 60 and change.min() < -30
