import pytest

from fastmove.levels import LevelError, Scenario, load_movingai, load_scenarios

MAP = "type octile\nheight 2\nwidth 4\nmap\n.GS.\n@OTW\n"
SCENARIOS = "version 1\n0\tyard.map\t4\t2\t0\t0\t3\t0\t3\n7\tyard.map\t4\t2\t2\t1\t1\t0\t1.41421\n"

AS_SAVED = {
    "clean": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "padded lines": lambda text: text.replace("\n", " \t\n  "),
    "tabs": lambda text: text.replace(" ", "\t"),
    "spaces": lambda text: text.replace("\t", "  "),
    "commas": lambda text: text.replace("\t", ", "),
    "semicolons": lambda text: text.replace("\t", ";"),
    "capitals": lambda text: text.upper().replace("YARD.MAP", "yard.map"),
    "lower case": str.lower,
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "yard").write_bytes(text.encode())
        return tmp_path / "yard"

    return save


@pytest.mark.parametrize("change", AS_SAVED)
def test_map(saved, change):
    grid = load_movingai(saved(AS_SAVED[change](MAP)))
    assert grid.to_array().tolist() == [[True] * 4, [False] * 4]


@pytest.mark.parametrize("change", AS_SAVED)
def test_scenarios(saved, change):
    assert load_scenarios(saved(AS_SAVED[change](SCENARIOS))) == [
        Scenario(0, "yard.map", (4, 2), start=(0, 0), goal=(3, 0), cost=3),
        Scenario(7, "yard.map", (4, 2), start=(2, 1), goal=(1, 0), cost=1.41421),
    ]


def test_the_width_may_come_first_and_options_reach_the_grid(saved):
    grid = load_movingai(saved("type octile\nwidth 3\nheight 1\nmap\n..@"), diagonals="never")
    assert (grid.width, grid.height, grid.diagonals) == (3, 1, "never")


def test_a_map_name_may_hold_spaces_between_tabs(saved):
    scenarios = load_scenarios(saved(SCENARIOS.replace("yard", "back yard 2")))
    assert scenarios[1][1:4] == ("back yard 2.map", (4, 2), (2, 1))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (MAP, "", " is empty"),
        ("width 4\n", "", " has no 'width N' line"),
        ("octile", "hex", ", line 1: expected 'type octile'.* not 'type hex'"),
        ("height 2", "height two", ", line 2: expected .* not 'height two'"),
        ("width 4", "height 4", ", line 3: the height is given twice"),
        ("map\n", "", ", line 4: expected .* not '.GS.'"),
        ("height 2", "height 0", " is 4x0"),
        ("height 2", "height 4000000000", " is 4x4000000000; the limit is 32,767"),
        ("height 2", "height 3", " ends after 2 rows, but its height is 3"),
        ("height 2", "height 1", ", line 6: a row past the map's height of 1"),
        ("@OTW", "@OT", ", line 6: the row is 3 wide, not 4"),
        ("@OTW", "@O#W", r", line 6: unknown character '#' at cell \(2, 1\)"),
    ],
)
def test_bad_map(saved, old, new, message):
    with pytest.raises(LevelError, match="yard" + message):
        load_movingai(saved(MAP.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (SCENARIOS, "", "is empty; expected 'version 1'"),
        ("version 1", "version 2", "line 1: expected 'version 1', not 'version 2'"),
        ("\t1.41421", "", "line 3: expected 9 fields .* not 8"),
        ("1.41421", "1.41421\t5", "line 3: expected 9 fields .* not 10"),
        ("1.41421", "1,41421", "line 3: the cost must be a number .* not '1,41421'"),
        ("1.41421", "nan", "line 3: the cost must be finite"),
        ("\t3\t0", "\t4\t0", "line 2: goal x must be from 0 to 3, not 4"),
        ("\t3\t0", "\t3\t0.5", "line 2: goal y must be a whole number, not '0.5'"),
    ],
)
def test_bad_scenarios(saved, old, new, message):
    with pytest.raises(LevelError, match="yard,? " + message):
        load_scenarios(saved(SCENARIOS.replace(old, new)))


def test_published_maps_agree_with_their_scenarios(public_data):
    files = sorted((public_data / "movingai").glob("*.map"))
    assert len(files) == 12
    for file in files:
        grid = load_movingai(file)
        assert grid.to_array().sum() == file.read_text().count(".")
        scenarios = load_scenarios(f"{file}.scen")
        assert {scenario.map_size for scenario in scenarios} == {(grid.width, grid.height)}
        assert all(grid.is_walkable(scenario.start) for scenario in scenarios)
