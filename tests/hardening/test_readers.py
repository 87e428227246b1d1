"""Damaged files either load or raise LevelError, and so does whatever is built from them.

For a longer run, set FASTMOVE_FUZZ_ROUNDS to the number of files for each reader, and
FASTMOVE_FUZZ_SEED to any text. The file that failed is left in the test's temporary folder.
"""

import copy
import json
import math
import os
import re
import struct
import zlib
from contextlib import suppress

import pytest
from PIL import ExifTags, Image

import fastmove as fm
from fastmove.levels import load_scenarios
from tests.hardening.samples import RAMP, SAMPLES
from tests.levels import test_ldtk as ldtk
from tests.levels import test_tiled as tiled

ROUNDS = int(os.environ.get("FASTMOVE_FUZZ_ROUNDS", "300"))
SEED = os.environ.get("FASTMOVE_FUZZ_SEED", "")

NUMBERS = [0, 1, -1, 2, 3, 7, 16, -16, 45, 90, 0.5, 15.75, 1e-7, 1e-300, 5e-324, 1e308, 10**400]
NUMBERS += [sign * 2**bits + step for bits in (15, 24, 31) for sign in (1, -1) for step in (-9, 0)]
NUMBERS += [2**20, 2**28 - 1, 2**32 - 1, 2**64, math.inf, math.nan]
WORDS = ["", " ", ".", "\0", "\ud800", "\N{SUPERSCRIPT TWO}", "{}", "{0", "%s", "x" * 300, "Walls"]
VALUES = [*NUMBERS, *WORDS, None, True, False, [], {}, [[]], [{}], [None], [1, 2], {"x": {}}]
SCRAPS = [*(bytes([byte]) for byte in b'\0\xff\x7f\x80\r\n\t ,;"<>&[{-'), b"\xff" * 4, b"9" * 5000]
NUMBER, QUOTED = rb"-?[0-9]+(\.[0-9]+)?", rb'(?<==")[^"]*'
LINE, ELEMENT, ATTRIBUTE = rb".*\n", rb"<[^<]*/>", rb' \w+="[^"]*"'


def places(value):
    """Each list or dict within some JSON, with each of its keys."""
    if isinstance(value, list | dict):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def damaged_json(document, random):
    document = json.loads(json.dumps(document))  # a copy that shares no part with itself
    everywhere = [*places(document)]
    (holder, key), (donor, donated) = random.choices(everywhere, k=2)
    match random.randrange(8):
        case 0:
            del holder[key]
        case 1:
            holder[key] = copy.deepcopy(donor[donated])
        case 2 if isinstance(holder, list):
            holder.append(copy.deepcopy(holder[key]))
        case 2:
            holder[str(donated)] = copy.deepcopy(donor[donated])
        case 3 | 4:
            holder[key] = random.choice(VALUES)
        case _:  # a value of the right type gets further
            holder[key] = random.choice(WORDS if isinstance(holder[key], str) else NUMBERS)
    return document


def damaged_bytes(content, random):
    start = random.randint(0, min(len(content), random.choice([60, 200, len(content)])))
    end = start + random.choice([0, 1, 1, 1, 1, 4, 20, len(content)])
    noise = random.randbytes(min(end - start, 4))
    small = bytes([random.randrange(17)])
    patch = random.choice([noise, small, b"", content[start:end] * 2, random.choice(SCRAPS)])
    return content[:start] + patch + content[end:]


def damaged_text(content, random):
    pattern = random.choice([NUMBER, NUMBER, NUMBER, QUOTED, LINE, ELEMENT, ATTRIBUTE])
    if not (matches := [*re.finditer(pattern, content)]):
        return damaged_bytes(content, random)
    match, donor = random.choices(matches, k=2)
    if pattern in (NUMBER, QUOTED):
        patch = as_bytes(str(random.choice(NUMBERS if pattern == NUMBER else WORDS)))
    else:
        patch = random.choice([b"", donor[0], match[0] + donor[0]])
    return content[: match.start()] + patch + content[match.end() :]


def with_checksums(png):
    """Or Pillow would refuse nearly every damaged PNG for that alone."""
    mended, start = bytearray(png), 8
    while (end := start + 8 + int.from_bytes(png[start : start + 4], "big")) + 4 <= len(png):
        struct.pack_into(">I", mended, end, zlib.crc32(png[start + 4 : end]))
        start = end + 4
    return bytes(mended)


def damaged(name, content, random):
    if isinstance(content, dict) and content and random.random() < 0.95:
        return damaged_json(content, random)
    if not name.startswith(("mask", "art.png")) and random.random() < 0.8:
        return damaged_text(as_bytes(content), random)
    content = damaged_bytes(as_bytes(content), random)
    return with_checksums(content) if name.endswith(".png") else content


def as_bytes(content):
    text = json.dumps(content) if isinstance(content, dict) else content
    return text.encode(errors="surrogatepass") if isinstance(text, str) else text


def write_sample(files, folder):
    for name, content in files.items():
        (folder / name).write_bytes(as_bytes(content))


def read_level(path, random):
    level = fm.load_level(path)
    if math.prod(level.size) > 2**20:
        return  # sound, but slow to build
    with suppress(fm.LevelError):
        assert all(math.isfinite(sum(sprite.rect)) for sprite in level.sprites())
    filled = [name for name, layer in level.layers.items() if layer.objects or layer.ids.any()]
    build_from(level, filled, random)


def read_picture(path, random):
    level = fm.load_level(path)
    if math.prod(level.size) <= 2**10 and math.prod(level.tile_size) <= 2**10:
        layer = random.choice([None, None, *level.layers])
        assert level.picture(layer, time=random.random()).mode == "RGBA"


def read_project(path, random):
    project = fm.load_project(path)
    for name in project:
        assert all(name in project.neighbours(other) for other in project.neighbours(name))
    if sum(math.prod(project[name].size) for name in project) > 2**20:
        return
    with suppress(fm.LevelError):
        assert all(project.level_of(thing) in project for thing in project.find())
    with suppress(fm.LevelError):
        world = project.world(solid=fm.Select())
        before = [layer.to_array().tolist() for layer in world.layers]
        for name in [name for name in project if project.depth_of(name) == 0]:
            project.paste(world, name)
        assert [layer.to_array().tolist() for layer in world.layers] == before
    build_from(project, fm.Select(), random)


def build_from(level, filled, random):
    for role in "solid", random.choice(["one_way", "ladders"]):
        with suppress(fm.LevelError):
            world = level.world(**{"solid": [], role: filled}, bounded=random.random() < 0.5)
            assert isinstance(world, fm.World)
    for solid in None, filled:
        with suppress(fm.LevelError):
            assert level.grid(solid=solid).width >= 1


def read_mask(path, random):
    assert fm.load_mask(path, walkable=random.choice(["auto", "light", "green"])).width >= 1


def read_art(path, random):
    legend = {".": 0, "#": 1, "~": 2} | random.choice([{}, {" ": 3}])
    tiles = fm.parse_tiles(path.read_text("utf-8", "surrogateescape"), legend)
    assert set(tiles.flat) <= set(legend.values())


READERS = {
    "tiled": read_level,
    "tiled objects": read_level,
    "ldtk": read_level,
    "picture": read_picture,
    "project": read_project,
    "mask": read_mask,
    "csv": lambda path, _: fm.load_csv(path),
    "map": lambda path, _: fm.load_movingai(path),
    "scen": lambda path, _: load_scenarios(path),
    "art": read_art,
}


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("kind", READERS)
def test_only_level_errors_come_out(kind, tmp_path, random):
    random.seed(kind + SEED)
    refused = 0
    for _ in range(ROUNDS):
        files = dict(random.choice(SAMPLES[kind]))
        for name in random.choices([*files], k=random.choice([1, 1, 2, 3])):
            files[name] = damaged(name, files[name], random)
        (tmp_path / "game.tiled-project").unlink(missing_ok=True)  # or every map would read it
        write_sample(files, tmp_path)
        try:
            READERS[kind](tmp_path / next(iter(files)), random)
        except fm.LevelError:
            refused += 1
    assert 0.02 < refused / ROUNDS < 0.98, "the damage is too slight or too gross to test much"


def test_the_pictures_are_drawn_if_undamaged(tmp_path):
    for files in SAMPLES["picture"]:
        write_sample(files, tmp_path)
        assert len(fm.load_level(tmp_path / next(iter(files))).picture().getcolors()) > 1


def test_an_ldtk_layer_past_the_limit_on_coordinates(tmp_path):
    project = ldtk.sample_project()
    project["levels"][0]["layerInstances"][2]["__pxTotalOffsetY"] = 2**24 - 9
    (path := tmp_path / "game.ldtk").write_bytes(as_bytes(project))
    with pytest.raises(fm.LevelError, match="layer 'Ground': it reaches past the limit"):
        fm.load_level(path)


@pytest.mark.parametrize("side", [1e-7, 5e-324])
def test_a_tile_object_that_stretches_its_shapes_past_the_limit(tmp_path, side):
    tile = {"id": 0, "width": side, "height": side, "objectgroup": tiled.things({"polygon": RAMP})}
    crate = tiled.things({"gid": 1, "width": 16, "height": 16})
    level = tiled.json_map(crate, tilesets=[tiled.SHEET | {"tiles": [tile]}])
    (path := tmp_path / "level.tmj").write_bytes(as_bytes(level))
    with pytest.raises(fm.LevelError, match="object.* past the limit"):
        fm.load_level(path).world(solid="Things")


def test_an_exif_field_of_the_wrong_type(tmp_path):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Software: "paint"})
    software, resolution = (struct.pack(">HH", tag, 2) for tag in (0x131, 0x11A))
    path = tmp_path / "mask.png"
    Image.new("L", (4, 2), 255).save(path, exif=exif.tobytes().replace(software, resolution))
    assert fm.load_mask(path).to_array().shape == (4, 2)  # its orientation can still be read
