import io
import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageColor, ImageDraw, ImageFilter, ImageOps

from fastmove.levels import LevelError, load_mask
from fastmove.levels.mask import images

BLACK, WHITE, GREY = (0, 0, 0), (255, 255, 255), (205, 205, 205)
GREEN, BLUE, RED = (0, 255, 0), (0, 0, 168), (255, 0, 0)
CLEAR = (0, 0, 0, 0)


def floor_plan():
    """Curves, slants, straight edges off the JPEG block grid, and a wall one pixel thick."""
    image = Image.new("1", (160, 120))
    pen = ImageDraw.Draw(image)
    pen.ellipse((9, 11, 90, 85), 1)
    pen.polygon([(70, 50), (150, 13), (141, 107)], 1)
    pen.rectangle((21, 70, 61, 110), 1)
    pen.line((0, 45, 70, 45), 0)
    return np.array(image)


def two_rooms():
    plan = np.zeros((120, 160), bool)
    plan[21:99, 19:70] = plan[30:90, 93:141] = plan[50:71, 60:100] = True
    return plan


def courtyard():
    with Image.open(Path(__file__).parents[2] / "docs/images/courtyard.png") as image:
        return np.array(image)


def slanted_wall():
    image = Image.new("1", (64, 64), 1)
    ImageDraw.Draw(image).line((0, 9, 63, 50), 0, 2)
    return np.array(image)


def paint(plan, ground, wall):
    return Image.fromarray(np.where(plan[..., None], ground, wall).astype(np.uint8))


def strip(*colors):
    return Image.fromarray(np.array([colors], np.uint8))


def resaved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return Image.open(file)


def cells(source, **options):
    return load_mask(source, **options).to_array()


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "LA", "I;16"])
@pytest.mark.parametrize("rule", ["auto", "light", "white"])
def test_white_is_open_and_black_is_blocked_in_every_mode(tmp_path, mode, rule):
    if mode == "I;16":
        image = Image.fromarray(np.array([[65535, 0, 65535]], np.uint16))
    else:
        image = strip(WHITE, BLACK, WHITE).convert(mode)
    image.save(tmp_path / "mask.png")
    for source in image, tmp_path / "mask.png", str(tmp_path / "mask.png"):
        assert cells(source, walkable=rule).tolist() == [[True, False, True]]


@pytest.mark.parametrize(
    "suffix", ["png", "gif", "bmp", "tiff", "webp", "ppm", "pcx", "tga", "JPG"]
)
def test_file_formats(tmp_path, suffix):
    paint(floor_plan(), WHITE, BLACK).save(tmp_path / f"mask.{suffix}")
    assert np.array_equal(cells(tmp_path / f"mask.{suffix}"), floor_plan())


@pytest.mark.parametrize("rule", ["auto", "green"])
@pytest.mark.parametrize(
    ("ground", "wall"),
    [
        ((*GREEN, 255), CLEAR),
        ((*GREEN, 90), (*GREEN, 0)),
        (GREEN, BLACK),
        (GREEN, WHITE),
        ((34, 139, 34), RED),
    ],
)
def test_green_is_walkable(rule, ground, wall):
    assert np.array_equal(cells(paint(floor_plan(), ground, wall), walkable=rule), floor_plan())


@pytest.mark.parametrize("quality", [60, 75, 95])
@pytest.mark.parametrize(("ground", "wall"), [(GREEN, BLACK), (GREEN, WHITE), (WHITE, BLACK)])
def test_jpeg_noise_is_not_a_tone(ground, wall, quality):
    image = resaved(paint(floor_plan(), ground, wall), "JPEG", quality=quality)
    assert np.sum(cells(image) != floor_plan()) <= 5  # lossy: an edge pixel may go either way


def test_green_on_black_as_a_jpeg_keeps_even_its_thinnest_wall():
    image = resaved(paint(floor_plan(), GREEN, BLACK), "JPEG", quality=75)
    assert np.array_equal(cells(image), floor_plan())


def beside_an_edge(plan):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(plan, 1, "edge"), (3, 3))
    return windows.any(axis=(2, 3)) & ~windows.all(axis=(2, 3))


@pytest.mark.parametrize("plan", [slanted_wall, floor_plan, two_rooms, courtyard])
@pytest.mark.parametrize(("format", "quality"), [("JPEG", 75), ("JPEG", 95), ("WEBP", 80)])
@pytest.mark.parametrize(
    "colors",
    [f"{ground} black" for ground in ("white", "lime", "red", "blue", "magenta", "yellow", "tan")]
    + ["lime white", "lime red", "lime blue", "green grey"],
)
def test_a_lossy_two_tone_image_is_right_to_within_a_pixel(plan, colors, format, quality):
    image = paint(plan(), *map(ImageColor.getrgb, colors.split()))
    wrong = cells(resaved(image, format, quality=quality)) != plan()
    assert not (wrong & ~beside_an_edge(plan())).any()
    assert wrong.mean() < 0.01


@pytest.mark.parametrize("plan", [slanted_wall, floor_plan, two_rooms, courtyard])
def test_muted_tones_in_a_jpeg_are_right_to_within_a_pixel(plan):
    image = resaved(paint(plan(), (34, 139, 34), (139, 69, 19)), "JPEG", quality=75)
    assert not ((cells(image) != plan()) & ~beside_an_edge(plan())).any()


@pytest.mark.parametrize("format", ["JPEG", "WEBP"])
def test_tones_far_apart_in_brightness_keep_their_edges(format):
    assert np.sum(cells(resaved(paint(courtyard(), GREEN, RED), format)) != courtyard()) <= 5


def test_black_tinted_by_the_green_around_it_is_still_wall():
    maze = np.kron(np.random.default_rng(0).random((20, 20)) > 0.4, np.ones((5, 5))) > 0
    assert np.array_equal(cells(resaved(paint(maze, GREEN, BLACK), "JPEG")), maze)


@pytest.mark.parametrize("color", [(*RED, 255), (*GREEN, 90)])
def test_one_colour_on_transparency_as_a_lossy_webp(color):
    assert np.array_equal(cells(resaved(paint(courtyard(), color, CLEAR), "WEBP")), courtyard())


@pytest.mark.parametrize("box", [(30, 40, 55, 80), (80, 50, 82, 70)], ids=["rug", "door"])
@pytest.mark.parametrize(
    ("ground", "wall", "third", "format"),
    [
        (WHITE, BLACK, "grey", "JPEG"),
        (WHITE, BLACK, "green", "WEBP"),
        (RED, BLACK, "blue", "JPEG"),
        (GREEN, RED, "black", "JPEG"),
        (GREEN, RED, "blue", "WEBP"),
        ((*RED, 255), CLEAR, "black", "WEBP"),
    ],
)
def test_a_third_tone_is_refused_in_a_lossy_image(ground, wall, third, format, box):
    image = paint(two_rooms(), ground, wall)
    ImageDraw.Draw(image).rectangle(box, third)
    with pytest.raises(LevelError, match="cannot tell what is walkable"):
        load_mask(resaved(image, format))


@pytest.mark.parametrize("wall", [(110, 0, 0), (0, 0, 255)])
def test_a_thin_line_in_an_uncompressed_image_is_taken_at_its_colour(wall):
    with pytest.raises(LevelError, match=bytes(wall).hex()):
        load_mask(paint(slanted_wall(), RED, wall))


def suggestions(image):
    """The result of each call that the refusal suggests."""
    with pytest.raises(LevelError) as error:
        load_mask(image)
    calls = re.findall(r"walkable='(.+?)'(?:, threshold=([\d.]+))?", str(error.value))
    return [
        cells(image, walkable=rule, threshold=float(cut) if cut else None) for rule, cut in calls
    ]


@pytest.mark.parametrize("wall", [BLACK, (64, 64, 64), (10, 10, 40)])
@pytest.mark.parametrize("clear", [0, 80])
def test_dark_paint_on_a_transparent_layer_could_be_floor_or_walls(wall, clear):
    as_floor, as_walls = suggestions(paint(floor_plan(), (*wall, clear), (*wall, 255)))
    assert np.array_equal(as_walls, floor_plan())
    assert np.array_equal(as_floor, ~floor_plan())


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize(("light", "dark"), [(255, 64), (255, 205), (160, 90)])
@pytest.mark.parametrize("plan", [two_rooms(), ~two_rooms()])
def test_of_two_greys_the_lighter_is_open(plan, light, dark, format):
    assert np.array_equal(cells(resaved(paint(plan, [light] * 3, [dark] * 3), format)), plan)


def test_a_green_as_dark_as_black_is_not_taken_for_the_floor():
    [opened] = suggestions(strip(WHITE, WHITE, (0, 40, 0), RED))
    assert opened.tolist() == [[True, True, False, False]]
    with pytest.raises(LevelError, match="cannot tell"):
        load_mask(strip(WHITE, (0, 40, 0)))


@pytest.mark.parametrize(
    ("floor", "others"),
    [
        ((254, 254, 254), [GREY] * 9 + [BLACK] * 3),
        (WHITE, [BLACK, (230, 230, 230)]),
        (WHITE, [BLACK] * 9 + [GREEN]),
        ((210, 180, 140), [BLACK, WHITE]),
        (GREEN, [BLACK, RED]),
        (RED, [BLUE]),
        ((*WHITE, 255), [(*BLACK, 255), CLEAR]),
        (BLACK, []),
        (CLEAR, []),
    ],
)
def test_the_first_suggestion_opens_the_floor_alone(floor, others):
    opened = suggestions(strip(*[floor] * 4, *others))[0]
    assert opened.tolist() == [[True] * 4 + [False] * len(others)]


@pytest.mark.parametrize(("ground", "wall"), [(BLUE, BLACK), ((*RED, 255), CLEAR)])
def test_bands_leave_no_seams(monkeypatch, ground, wall):
    image = resaved(paint(floor_plan(), ground, wall), "WEBP")
    whole = cells(image)
    monkeypatch.setattr(images, "_BAND_PIXELS", 7 * image.width)
    assert np.array_equal(cells(image), whole)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_the_largest_mask_loads_in_under_800_megabytes(tmp_path):
    image = paint(two_rooms(), GREEN, BLACK).resize((8192, 8192), Image.Resampling.NEAREST)
    image.save(tmp_path / "mask.png", compress_level=1)
    script = (
        "import sys, fastmove; fastmove.load_mask(sys.argv[1]); "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    kilobytes = subprocess.check_output([sys.executable, "-c", script, tmp_path / "mask.png"])
    assert int(kilobytes) * 1024 < 800e6


@pytest.mark.parametrize("source", [io.BytesIO(), np.ones((2, 2), bool), object()])
def test_another_kind_of_source_is_told_what_works(source):
    with pytest.raises(TypeError, match=f"Pillow image, not {type(source).__name__};.* Grid"):
        load_mask(source)


def test_dark_blue_on_black_as_a_palette_image():
    image = Image.fromarray(floor_plan().astype(np.uint8))
    image.putpalette([*BLACK, *BLUE])
    assert np.array_equal(cells(resaved(image, "PNG")), floor_plan())


@pytest.mark.parametrize("radius", [0.5, 1, 3])
@pytest.mark.parametrize(("ground", "wall"), [(GREEN, WHITE), (WHITE, BLACK), (BLUE, BLACK)])
def test_soft_edges_are_not_tones_and_are_cut_halfway(ground, wall, radius):
    image = paint(two_rooms(), ground, wall).filter(ImageFilter.GaussianBlur(radius))
    found = cells(image)
    assert np.array_equal(found[60], two_rooms()[60])
    assert np.mean(found != two_rooms()) < 0.01  # the corners are rounded


def test_a_dark_fringe_on_a_soft_transparent_edge_is_not_a_tone():
    image = paint(two_rooms(), (*GREEN, 255), CLEAR).filter(ImageFilter.GaussianBlur(1))
    assert np.array_equal(cells(image), np.array(image)[..., 3] > 25.5)


@pytest.mark.parametrize("color", [WHITE, GREEN])
def test_a_blank_mask_is_all_open(color):
    assert cells(Image.new("RGB", (40, 30), color)).all()


@pytest.mark.parametrize(
    ("colors", "listed"),
    [
        ([RED, BLUE, RED], "#ff0000, #0000a8"),
        ([GREEN, (0, 120, 0), GREEN], "#00ff00, #007800"),
        ([WHITE, WHITE, RED, BLACK, BLACK, WHITE], "#ffffff, #000000, #ff0000"),
        ([BLACK, BLACK], "#000000"),
        ([CLEAR, CLEAR], "transparency"),
        ([CLEAR, (*RED, 255), (*RED, 255), (*GREEN, 255)], "transparency, #ff0000, #00ff00"),
        ([(*RED, 100), (*RED, 255)], "transparency, #ff0000"),
    ],
)
def test_auto_refuses_to_guess_and_lists_the_colours(colors, listed):
    with pytest.raises(LevelError, match=rf"the image: .*\({listed}\); set walkable"):
        load_mask(strip(*colors))


@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize(
    ("box", "color"),
    [((44, 21, 44, 98), GREY), ((30, 40, 55, 80), GREY), ((80, 50, 82, 70), RED)],
    ids=["thin fence", "rug", "door"],
)
def test_a_third_tone_is_refused_however_little_of_it_there_is(box, color, soft):
    image = paint(two_rooms(), WHITE, BLACK).filter(ImageFilter.GaussianBlur(soft))
    ImageDraw.Draw(image).rectangle(box, color)
    with pytest.raises(LevelError, match=bytes(color).hex()):
        load_mask(image)


def test_a_grey_door_in_a_map_of_one_pixel_to_a_tile_is_not_a_soft_edge():
    tiles = np.array([[255, 0, 255], [255, 128, 255], [255, 0, 255]], np.uint8)
    with pytest.raises(LevelError, match="#808080"):
        load_mask(Image.fromarray(tiles))


def test_a_gradient_is_refused():
    with pytest.raises(LevelError, match="and more"):
        load_mask(Image.linear_gradient("L"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"walkable": "light"}, "wg.G.."),
        ({"walkable": " Light", "threshold": 0.9}, "w....."),
        ({"walkable": "dark"}, "..k.b."),
        ({"walkable": "green"}, "...G.."),
        ({"walkable": "alpha"}, "wgkGb."),
        ({"walkable": "alpha", "threshold": 0.05}, "wgkGbt"),
        ({"walkable": "transparent"}, ".....t"),
        ({"walkable": "transparent", "threshold": 0.05}, "......"),
        ({"walkable": "#0000A8"}, "....b."),
        ({"walkable": [0, 0, 160]}, "....b."),
        ({"walkable": (0, 0, 160), "threshold": 0}, "......"),
        ({"walkable": "white", "threshold": 0.25}, "wg...."),
    ],
)
def test_explicit_rules(options, expected):
    image = strip(*[(*color, 255) for color in (WHITE, GREY, BLACK, GREEN, BLUE)], (*WHITE, 20))
    assert cells(image, **options).tolist() == [[letter != "." for letter in expected]]


@pytest.mark.parametrize("suffix", ["png", "jpg", "tiff"])
def test_an_exif_rotated_image_is_read_as_viewers_show_it(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # turn clockwise to view
    paint(floor_plan(), WHITE, BLACK).save(tmp_path / f"mask.{suffix}", exif=exif)
    assert np.array_equal(cells(tmp_path / f"mask.{suffix}"), np.rot90(floor_plan(), -1))
    with Image.open(tmp_path / f"mask.{suffix}") as image:
        assert np.array_equal(cells(image), np.rot90(floor_plan(), -1))


@pytest.mark.parametrize("orientation", range(10))
def test_every_exif_orientation(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    image = resaved(paint(floor_plan(), WHITE, BLACK), "PNG", exif=exif)
    assert np.array_equal(cells(image), np.asarray(ImageOps.exif_transpose(image))[..., 0] > 0)


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("suffix", ["png", "jpg", "webp"])
@pytest.mark.parametrize("block", [b"not a TIFF header", b"II*\0", b"II*\0\x08\0\0\0\x09\0\x12"])
def test_a_broken_exif_block_is_ignored(tmp_path, suffix, block):
    file, image = tmp_path / f"mask.{suffix}", paint(floor_plan(), WHITE, BLACK)
    image.save(file, exif=b"Exif\0\0" + block, dpi=(72, 72))
    assert np.array_equal(cells(file), floor_plan())


def test_a_lack_of_memory_is_not_taken_for_a_broken_exif_block(monkeypatch):
    def starved(image):
        raise MemoryError

    monkeypatch.setattr(Image.Image, "getexif", starved)
    with pytest.raises(MemoryError):
        load_mask(strip(WHITE, BLACK))


def grey_tiff(row, width, depth, photometric):
    tags = {256: width, 257: 1, 258: depth, 262: photometric, 273: 8, 279: len(row)}
    entries = b"".join(struct.pack("<HHIHxx", tag, 3, 1, value) for tag, value in tags.items())
    directory = struct.pack("<H", len(tags)) + entries + bytes(4)
    return b"II*\0" + struct.pack("<I", 8 + len(row)) + row + directory


@pytest.mark.parametrize(
    ("row", "depth", "photometric"),
    [
        (struct.pack("<4H", 0, 32000, 33000, 65535), 16, 1),
        (struct.pack("<4H", 65535, 33000, 32000, 0), 16, 0),
        (bytes([255, 130, 125, 0]), 8, 0),
        (bytes.fromhex("000 7f0 810 fff".replace(" ", "")), 12, 1),
    ],
)
def test_a_grey_tiff_is_read_by_its_own_white(tmp_path, row, depth, photometric):
    (file := tmp_path / "mask.tif").write_bytes(grey_tiff(row, 4, depth, photometric))
    with Image.open(file) as image:
        for source in file, image, image:
            assert cells(source, walkable="light").tolist() == [[False, False, True, True]]


def keyed_png(folder, row, depth, key):
    """A row of two pixels, grey or RGB as the transparent colour is."""
    chunks = {
        b"IHDR": struct.pack(">IIBBxxx", 2, 1, depth, 0 if len(key) == 1 else 2),
        b"tRNS": struct.pack(f">{len(key)}H", *key),
        b"IDAT": zlib.compress(b"\0" + row),
        b"IEND": b"",
    }
    content = b"\x89PNG\r\n\x1a\n"
    for kind, data in chunks.items():
        content += len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)
    (folder / "mask.png").write_bytes(content)
    return folder / "mask.png"


@pytest.mark.parametrize(
    ("row", "depth", "key"),
    [
        (b"\xc0", 2, [3]),
        (b"\x3f", 4, [3]),
        (b"\x03\xff", 8, [3]),
        (b"\0\3\0\4", 16, [3]),
        (bytes([0, 0, 1, 0, 0, 0]), 8, [0, 0, 1]),
    ],
)
def test_a_transparent_colour_is_of_the_files_own_depth(tmp_path, row, depth, key):
    file = keyed_png(tmp_path, row, depth, key)
    with Image.open(file) as image:
        for source in file, image:
            assert cells(source, walkable="alpha").tolist() == [[False, True]]
        if depth < 8:
            with pytest.raises(LevelError, match="already loaded.*pass its path"):
                load_mask(image, walkable="alpha")
        else:
            assert cells(image, walkable="alpha").tolist() == [[False, True]]


@pytest.mark.parametrize("key", [(0, 0, 0), (0, 0, 1), (0x1234, 0, 0xFF00)])
def test_a_transparent_colour_of_sixteen_bits_is_refused(tmp_path, key):
    file = keyed_png(tmp_path, struct.pack(">6H", *key, 0, 0, 2), 16, key)
    with pytest.raises(LevelError, match=r"mask\.png is a 16-bit RGB PNG with a transparent"):
        load_mask(file, walkable="alpha")


def test_sixteen_bit_grey_is_scaled_not_clipped(tmp_path):
    levels = np.array([[300, 32000, 33000, 65535]], ">u2")
    (tmp_path / "mask.pgm").write_bytes(b"P5 4 1 65535\n" + levels.tobytes())
    for source in tmp_path / "mask.pgm", Image.fromarray(levels):
        assert cells(source, walkable="light").tolist() == [[False, False, True, True]]


@pytest.mark.parametrize("dtype", [np.int32, np.float32])
def test_pixels_with_no_known_white_are_refused(dtype):
    with pytest.raises(LevelError, match="32-bit pixels from 0"):
        load_mask(Image.fromarray(np.array([[0, 255]], dtype)), walkable="light")


def test_world_size_stretches_each_axis_and_options_reach_the_grid():
    grid = load_mask(Image.new("1", (40, 30), 1), world_size=(800, 300), diagonals="never")
    assert grid.cell_size == (20, 10)
    assert grid.cell_at((799, 299)) == (39, 29)
    assert grid.diagonals == "never"


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"walkable": "lite"}, ValueError, "walkable must be .* not 'lite'"),
        ({"walkable": (0, 300, 0)}, ValueError, "from 0 to 255, not 300"),
        ({"walkable": True}, TypeError, "walkable must be"),
        ({"walkable": "light", "threshold": 128}, ValueError, "from 0 to 1, not 128"),
        ({"threshold": 0.5}, ValueError, "threshold needs a walkable rule"),
        ({"world_size": (0, 5)}, ValueError, "world_size's width"),
        ({"world_size": (5, 5), "cell_size": 2}, ValueError, "not both"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        load_mask(strip(WHITE, BLACK), **options)


def test_a_file_that_is_no_image_or_is_cut_short(tmp_path):
    file = tmp_path / "mask.png"
    paint(floor_plan(), WHITE, BLACK).save(file)
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(LevelError, match="mask.png cannot be decoded: .*truncated"):
        load_mask(file)
    file.write_text("a shopping list")
    with pytest.raises(LevelError, match="mask.png is not an image"):
        load_mask(file)


@pytest.mark.parametrize("size", [(40_000, 1), (9_000, 9_000), (30_000, 30_000)])
def test_a_huge_image_is_refused_from_its_header(tmp_path, size):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">II5B", *size, 8, 0, 0, 0, 0))
    (tmp_path / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    with pytest.raises(LevelError, match="huge.png.*limit.*67,108,864"):
        load_mask(tmp_path / "huge.png")


def test_a_robot_map_with_unknown_space_needs_a_rule(public_data):
    file = public_data / "images/nav2/nav2_bringup/maps/tb3_sandbox.pgm"
    with pytest.raises(LevelError, match="tb3_sandbox.pgm.*#cdcdcd, #000000, #fefefe"):
        load_mask(file)
    assert cells(file, walkable="light", threshold=0.9).sum() == 7903
    assert suggestions(file)[0].sum() == 7903


def test_all_of_pngsuite_loads_but_sixteen_bit_colour_keys(public_data):
    files = sorted((public_data / "images/pngsuite").rglob("*.png"))
    assert len(files) > 150
    for file in files:
        if file.stem in ("tbbn2c16", "tbgn2c16"):
            with pytest.raises(LevelError, match="16-bit RGB PNG with a transparent colour"):
                load_mask(file, walkable="alpha")
            continue
        light, dark, visible = (cells(file, walkable=rule) for rule in ("light", "dark", "alpha"))
        assert np.array_equal(light ^ dark, visible), file.name


def test_pngsuite_sixteen_bit_grey_is_cut_at_half(public_data):
    file = public_data / "images/pngsuite/png/basn0g16.png"
    with Image.open(file) as image:
        assert np.array_equal(cells(file, walkable="light"), np.array(image) >= 2**15)


@pytest.mark.parametrize("name", ["tbbn0g04", "tbwn0g16", "tbrn2c08", "tbbn3p08"])
def test_pngsuite_colour_keys_are_transparent(public_data, name):
    visible = cells(public_data / f"images/pngsuite/png/{name}.png", walkable="alpha")
    assert visible[16, 16]
    assert not visible[0, 0]
