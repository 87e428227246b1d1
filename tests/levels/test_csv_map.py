import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastmove.levels import LevelError
from fastmove.levels.csv_map import load_csv


def load(folder, text):
    (folder / "map.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return load_csv(folder / "map.csv")


@pytest.mark.parametrize(
    "text",
    [
        "1,0,-1\n4,5,60\n",
        "1,0,-1,\n4,5,60",
        "1;0;-1;;\n4;5;60;;\n;;;;\n",
        "1\t0\t-1\t\n4\t5\t60\t\n\t\t\t\n",
        "\ufeff1,0,-1\r\n4,5,60\r\n",
        "1,0,-1\r4,5,60\r",
        "\n1,0,-1\r\r\n  \n4,5,60\r\r\n",
        '"1","0","-1",""\n"4", "5", "60",""\n"","","",""\n',
        " 1 , 0 , -1\t\n+4,05,60\n",
        "sep=|\n1|0|-1\n4|5|60\n",
        '\ufeff"sep=;"\r\n1;0;-1\r\n4;5;60\r\n',
        "1.0,0.00,-1.\n4.000000,5.0,60.0\n",
    ],
)
def test_the_ways_to_save_one_map(tmp_path, text):
    tiles = load(tmp_path, text)
    assert tiles.tolist() == [[1, 0, -1], [4, 5, 60]]
    assert tiles.dtype == np.int32


@pytest.mark.parametrize("delimiter", [",", " ", "\t", ";", ", "])
@pytest.mark.parametrize("format", ["%.18e", "%d", "%12d", "%f", "%.9E"])
def test_numpy_savetxt(tmp_path, delimiter, format):
    tiles = [[1, 0, -1], [0, 12, 123_456_789]]
    np.savetxt(tmp_path / "map.csv", tiles, format, delimiter)
    assert load_csv(tmp_path / "map.csv").tolist() == tiles


@pytest.mark.parametrize("cell", ["1.250000e+01", "5.000e-01", "1e+99", "9.999999999e+09"])
def test_scientific_notation_must_spell_out_an_id(tmp_path, cell):
    with pytest.raises(LevelError, match="is not a tile id"):
        load(tmp_path, f"1,{cell}")


def test_one_row_or_one_column_keeps_both_axes(tmp_path):
    assert load(tmp_path, "1,2").tolist() == [[1, 2]]
    assert load(tmp_path, "1\n2").tolist() == [[1], [2]]


@pytest.mark.parametrize("flips", range(16))
def test_flipped_tiles_give_their_plain_ids(tmp_path, flips):
    unsigned = np.array([0, 7], np.uint32) | np.uint32(flips << 28)
    text = "{},{}\n{},{}".format(*unsigned, *unsigned.view(np.int32))
    assert load(tmp_path, text).tolist() == [[0, 7], [0, 7]]


def test_small_negative_numbers_are_not_flips(tmp_path):
    assert load(tmp_path, "-1,-2,-9999,4294967295").tolist() == [[-1, -2, -9999, -1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no tiles"),
        ("sep=;\n;;\n", "holds no tiles"),
        ("1,2,3\n\n4,,6", "line 3, column 2: the cell is empty; give every cell a number"),
        ("\t1\t2\n3\t4\t", "line 1, column 1: the cell is empty"),
        ("1,2\n,\n3,4", "line 2: a row of empty cells; remove it"),
        ("\t\n1\t2", "line 1: a row of empty cells"),
        ("x,y\n1,2", "line 1, column 1: 'x' is not a tile id; remove any headings"),
        ("1,2,3\n4,5,", "line 2: a row of 2, but line 1 has 3"),
        ("1,2\n3,4,5", "line 2: a row of 3, but line 1 has 2"),
        ("1,2\n3;4", "line 2, column 1: '3;4' is not"),
        ('1,"2\n3,4', "line 1: .* is not CSV"),
        ('"1"2,3', "line 1: .* is not CSV"),
        ("1,2".encode("utf-16"), "is not UTF-8"),
        pytest.param("0," * 32_768, "more columns than the limit of 32,767", id="wide"),
        pytest.param("0\n" * 32_768, "more rows than the limit of 32,767", id="tall"),
        pytest.param("0," * 9000 + "\n0" * 8999, "is 9000x9000; the limit", id="large"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, text, message):
    with pytest.raises(LevelError, match=f"map.csv.*{message}"):
        load(tmp_path, text)


@pytest.mark.parametrize(
    "cell", ["1.5", "1.000", "1,000", "1 000", "1_0", "1.61E+09", "nan", "4294967296", "TRUE"]
)
def test_a_cell_that_is_not_clearly_an_id(tmp_path, cell):
    with pytest.raises(LevelError) as error:
        load(tmp_path, f"1;2\n3;{cell}")
    assert f"line 2, column 2: {cell!r} is not a tile id" in str(error.value)


def test_only_regular_files_are_read(tmp_path):
    with pytest.raises(LevelError, match="absent cannot be read"):
        load_csv(tmp_path / "absent")
    getattr(os, "mkfifo", os.mkdir)(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(LevelError, match="is not a regular file"):
            load_csv(path)


@given(st.text('019-.,;\t"\n\r \0x', max_size=12))
def test_any_text_is_a_map_or_a_level_error(tmp_path, text):
    try:
        tiles = load(tmp_path, text)
    except LevelError:
        return
    assert tiles.ndim == 2
    assert tiles.size


def test_the_editors_own_exports(public_data):
    paths = [*public_data.glob("tiled-csv/**/*.csv"), *public_data.glob("levels/**/*.csv")]
    assert len(paths) > 100
    for path in paths:
        rows = [line.rstrip(",").split(",") for line in path.read_text().split()]
        expected = [[-1 if cell == "-1" else int(cell) % 2**28 for cell in row] for row in rows]
        assert load_csv(path).tolist() == expected, path
