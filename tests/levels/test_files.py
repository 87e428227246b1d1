import os

import pytest

from fastmove._base.limits import MAX_LEVEL_BYTES
from fastmove.levels import LevelError, load_mask, load_movingai, load_scenarios

every_loader = pytest.mark.parametrize("load", [load_mask, load_movingai, load_scenarios])


@every_loader
def test_a_missing_file(tmp_path, load):
    with pytest.raises(LevelError, match="absent cannot be read: "):
        load(tmp_path / "absent")


@every_loader
def test_a_name_with_a_null_character(load):
    with pytest.raises(LevelError, match="is not a file name"):
        load("a\0b")


@every_loader
def test_a_folder(tmp_path, load):
    with pytest.raises(LevelError, match="is not a regular file"):
        load(tmp_path)


@every_loader
@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes on this platform")
def test_a_pipe_is_refused_without_waiting_for_a_writer(tmp_path, load):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(LevelError, match="pipe is not a regular file"):
        load(tmp_path / "pipe")


@every_loader
def test_a_file_past_the_size_limit(tmp_path, load):
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(MAX_LEVEL_BYTES + 1)
    with pytest.raises(LevelError, match="huge is 268,435,457 bytes; the limit is 268,435,456"):
        load(tmp_path / "huge")


@every_loader
def test_a_number_is_not_taken_for_a_file_descriptor(load):
    with pytest.raises(TypeError, match="path must be"):
        load(999)


@pytest.mark.parametrize("load", [load_movingai, load_scenarios])
def test_text_in_another_encoding(tmp_path, load):
    (tmp_path / "wide").write_text("version 1", encoding="utf-16")
    with pytest.raises(LevelError, match="wide is not UTF-8 text"):
        load(tmp_path / "wide")
