import numpy as np
import pytest

from fastmove.levels import LevelError, parse_tiles

LEGEND = {".": True, "#": False}
SPACED = {" ": 0, "#": 1}


def test_art_indented_in_a_triple_quoted_string():
    tiles = parse_tiles(
        """
        ..#
        #..
        """,
        LEGEND,
    )
    assert tiles.dtype == bool
    assert tiles.tolist() == [[True, True, False], [False, True, True]]


@pytest.mark.parametrize(
    "text",
    ["..#\r\n#..\r\n", "..#\r#..", "\ufeff..#\n#..", "\n\n..#  \n\n#..\t\n\n", "..#\n\t\t#.."],
)
def test_text_as_people_save_it(text):
    assert np.array_equal(parse_tiles(text, LEGEND), parse_tiles("..#\n#..", LEGEND))


def test_values_may_be_ids_or_costs_and_characters_any_unicode():
    assert parse_tiles("█·🌲", {"·": 0, "█": 7, "🌲": 300}).tolist() == [[7, 0, 300]]
    assert parse_tiles(".~", {".": 1, "~": 2.5}).tolist() == [[1, 2.5]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  #\n ##\n", [[0, 0, 1], [0, 1, 1]]),
        ("   \n# #\n   ", [[0, 0, 0], [1, 0, 1], [0, 0, 0]]),
        ("\n       \n      #\n    ## \n    ", [[0, 0, 0], [0, 0, 1], [1, 1, 0]]),
    ],
    ids=["open left edge", "rows of sky", "triple-quoted"],
)
def test_spaces_are_kept_when_they_are_tiles(text, expected):
    assert parse_tiles(text, SPACED).tolist() == expected


@pytest.mark.parametrize(
    ("text", "legend", "message"),
    [
        ("\n  ...\n  ..\n", LEGEND, "line 3: the row is 2 wide, not 3"),
        ("\n  ...\n  .x?\n", LEGEND, r"line 3: unknown character 'x' at cell \(1, 1\)"),
        ("##\n\n##", SPACED, "line 2: the row is 0 wide, not 2"),
        (" \n\n", LEGEND, "at least one cell"),
        ("", SPACED, "at least one cell"),
        pytest.param("." * 40_000, LEGEND, "40000x1; the limit is 32,767", id="too wide"),
    ],
)
def test_bad_text(text, legend, message):
    with pytest.raises(LevelError, match=message):
        parse_tiles(text, legend)


@pytest.mark.parametrize(
    ("text", "legend", "error", "message"),
    [
        (["..", ".."], LEGEND, TypeError, "text must be a str"),
        ("..", ".#", TypeError, "legend must be a dict"),
        ("..", {}, ValueError, "legend is empty"),
        ("..", {".G": True}, ValueError, "single characters, not '.G'"),
        ("..", {".": "floor"}, TypeError, "a bool or a number, not 'floor'"),
    ],
)
def test_bad_arguments(text, legend, error, message):
    with pytest.raises(error, match=message):
        parse_tiles(text, legend)
