"""Jump maps and pilots: what they find against random play, and what they cost in heroes' steps."""

import statistics
import time

import numpy as np
import pytest
from scipy.sparse import csgraph

import fastmove as fm
from benchmarks import jump_scenes
from benchmarks.jump_scenes import WORLDS, Floors, maps_of, new_map, random_play
from benchmarks.maps import SEED
from benchmarks.report import Table, Target, duration, number, ratio
from tests.characters.jump_levels import DT, TUNINGS, WALL, feet_of, heroes_at, play

ROUTES_ON_MAP = 80
RANDOM_HEROES, RANDOM_SECONDS = 1500, 4
RACERS, RACES_ON_MAP, HIGH_EFFORT = 1000, 12, 96
LARGE_CAVE = 7, 150, 60  # its seed and size, which give about 1,000 tiles of floor
CHASERS, CHASE_FRAMES, EDITS = 300, 1200, 60
COSTS = "Costs"


def reachable_pairs(jumps, floors, count, random):
    pairs = random.choice(floors.spots, (8 * count, 2))
    pairs[:, 1] = random.choice(pairs[:16, 1], len(pairs))
    return np.array([pair for pair in pairs if jumps.can_reach(*pair)][:count]).reshape(-1, 2, 2)


def piloted(jumps, starts, goals):
    pilots = fm.Pilots(jumps, heroes_at(jumps, starts))
    pilots.go_to(slice(None), goals)
    return pilots


@pytest.mark.parametrize("kind", WORLDS)
def test_found_routes_are_completed(figures, kind):
    random, found, completed = np.random.default_rng(SEED), 0, 0
    for tuning in TUNINGS:
        for jumps in maps_of(kind, tuning):
            pairs = reachable_pairs(jumps, Floors(jumps), ROUTES_ON_MAP, random)
            pilots = piloted(jumps, pairs[:, 0], pairs[:, 1])
            play(pilots, seconds=240)
            found += len(pairs)
            completed += (abs(feet_of(pilots.heroes) - pairs[:, 1]).max(axis=1) < 1e-3).sum()
            pilots.heroes.bodies.remove()
    assert completed == found
    figures[kind, "routes"], figures[kind, "completed"] = found, 100 * completed / found


def joined_by_random_play(jumps, random):
    """A start and a goal for each pair of floors that it leads between, by way of any others."""
    floors = Floors(jumps)
    starts = random.integers(len(floors.spots), size=RANDOM_HEROES)
    spots = np.array([*random_play(jumps, floors, floors.spots[starts], RANDOM_SECONDS, random)])
    visits = np.broadcast_to(starts, spots.shape)[spots >= 0], spots[spots >= 0]
    leads = np.zeros((len(floors.all),) * 2)
    leads[*floors.numbers[np.array(visits)]] = 1
    pairs = np.argwhere(np.isfinite(csgraph.shortest_path(leads, "D").T))
    return [(floors.all[start][0], floors.all[end][0]) for end, start in pairs if start != end]


@pytest.mark.parametrize("kind", WORLDS)
def test_floors_joined(figures, kind):
    random, answers = np.random.default_rng(SEED), {False: [], True: []}
    for tuning in TUNINGS:
        for jumps in maps_of(kind, tuning):
            pairs = joined_by_random_play(jumps, random)
            for thorough, joined in answers.items():
                asked = new_map(jumps.world, tuning, thorough=True) if thorough else jumps
                joined += [asked.can_reach(*pair) for pair in pairs]
    assert all(np.array(answers[True]) >= answers[False])
    figures[kind, "pairs"] = len(answers[False])
    figures[kind, "joined"], figures[kind, "thorough"] = 100 * np.mean([*answers.values()], axis=1)


def first_visits(floors, spots_by_step, goals):
    """The first step at which any hero stood within a tile of each goal, on its floor."""
    first = np.full(len(floors.spots) + 1, np.inf)
    for step, spots in enumerate(spots_by_step):
        first[spots] = np.minimum(first[spots], step + 1)
    offsets = abs(floors.spots[:, 0] - floors.spots[goals, :1])
    is_near = (floors.numbers == floors.numbers[goals, None]) & (offsets <= floors.tile)
    return np.where(is_near, first[:-1], np.inf).min(axis=1)


def piloted_steps(jumps, floors, start, goal):
    pilots, spots = piloted(jumps, floors.spots[start], floors.spots[goal]), []
    play(pilots, each_step=lambda: spots.append(floors.under(pilots.heroes)))
    pilots.heroes.bodies.remove()
    return first_visits(floors, spots, [goal])[0]


@pytest.mark.parametrize("kind", WORLDS)
def test_time_of_routes(figures, kind):
    random, ratios = np.random.default_rng(SEED), []
    for jumps in maps_of(kind, "default"):
        floors, careful = Floors(jumps), new_map(jumps.world, effort=HIGH_EFFORT)
        start = random.integers(len(floors.spots))
        goals = [
            goal
            for goal in random.permutation(np.flatnonzero(floors.numbers != floors.numbers[start]))
            if jumps.can_reach(*floors.spots[[start, goal]])
        ][:RACES_ON_MAP]
        racers = random_play(jumps, floors, floors.spots[[start] * RACERS], 6, random)
        for goal, luckiest in zip(goals, first_visits(floors, racers, goals), strict=True):
            ours, best = (piloted_steps(each, floors, start, goal) for each in (jumps, careful))
            ratios.append(ours / min(ours, best, luckiest))
    assert np.isfinite(ratios).all()
    figures[kind, "time"] = statistics.median(ratios)


@pytest.fixture(scope="module")
def large_cave():
    return new_map(jump_scenes.cave_world(*LARGE_CAVE))


def test_step_of_a_batched_hero(measure, large_cave):
    random, count, steps = np.random.default_rng(SEED), 4000, 100
    moves = random.choice([-1.0, 0, 1], (steps // 20, count)).repeat(20, axis=0)
    held = (np.arange(steps)[:, None] + random.integers(64, size=count)) % 64 < 20
    starts = random.choice(Floors(large_cave).spots, count)
    heroes = heroes_at(large_cave, starts)

    def run():
        for move, jump_held in zip(moves, held, strict=True):
            heroes.update(DT, move=move, jump_held=jump_held, run=True)

    measure(COSTS, "step", run, count=count * steps)
    assert not heroes.bodies.embedded.any()
    heroes.bodies.remove()


@pytest.mark.parametrize("thorough", [False, True])
@pytest.mark.parametrize("kind", WORLDS)
def test_building(measure, kind, thorough):
    worlds = [make() for make in WORLDS[kind]]
    tiles = sum(Floors(jumps).length for jumps in maps_of(kind, "default"))
    built = measure(
        kind,
        "thorough build" if thorough else "build",
        lambda: [new_map(world, thorough=thorough) for world in worlds],
        count=tiles,
    )
    for new, old in zip(built, maps_of(kind, "default"), strict=True):
        assert len(new.moves) >= len(old.moves) > 0


def test_building_a_large_cave(measure, large_cave):
    jumps = measure(COSTS, "build", lambda: new_map(large_cave.world))
    assert np.array_equal(jumps.moves, large_cave.moves)


def test_editing(measure, figures):
    world, random = jump_scenes.cave_world(*LARGE_CAVE), np.random.default_rng(SEED)
    jumps = new_map(world)
    floors, layer = Floors(jumps), world.layers[0]
    spots = random.choice(floors.spots[floors.spots[:, 1] > 0], EDITS)
    cells = (spots // floors.tile - random.integers(2, size=(EDITS, 1)) * [0, 1]).astype(int)

    def edit():
        for x, y in cells.tolist():
            layer.set_tile((x, y), 0 if layer.tile((x, y)) else WALL)
            jumps.can_reach(spots[0], spots[1])

    measure(COSTS, "edit", edit, count=EDITS)
    assert np.array_equal(jumps.moves, new_map(world).moves)
    figures[COSTS, "tiles"] = floors.length


def chase(jumps):
    """The seconds of each frame's steering and update, and how many chasers met the player."""
    random, floors = np.random.default_rng(SEED), Floors(jumps)
    home = max(random.choice(floors.spots, 20), key=lambda at: in_reach(jumps, floors, at).size)
    spots = in_reach(jumps, floors, home)
    player = piloted(jumps, home, home)
    chasers = piloted(jumps, random.choice(spots, CHASERS), home)
    times, has_met = np.empty((CHASE_FRAMES, 2)), np.zeros(CHASERS, bool)
    for frame in range(CHASE_FRAMES):
        if player.arrived[0] or player.stopped_short[0]:
            player.go_to(0, random.choice(spots))
        player.heroes.update(DT, **player.inputs())
        feet = tuple(feet_of(player.heroes)[0].tolist())
        is_standing = player.heroes.bodies.on_floor[0]
        started = time.perf_counter()
        if is_standing:
            chasers.go_to(slice(None), feet)
        inputs = chasers.inputs()
        steered = time.perf_counter()
        chasers.heroes.update(DT, **inputs)
        times[frame] = steered - started, time.perf_counter() - steered
        has_met |= abs(feet_of(chasers.heroes) - feet).max(axis=1) < 2 * floors.tile
    player.heroes.bodies.remove()
    chasers.heroes.bodies.remove()
    return times, has_met.sum()


def in_reach(jumps, floors, home):
    """The spots with a way there and back."""
    both_ways = [
        floor
        for floor in floors.all
        if jumps.can_reach(floor[0], home) and jumps.can_reach(home, floor[0])
    ]
    return np.concatenate(both_ways)


@pytest.mark.parametrize("subject", ["large cave", *WORLDS])
def test_chase(figures, large_cave, subject):
    means, worsts = [], []
    for jumps in maps_of(subject, "default")[:8] if subject in WORLDS else [large_cave]:
        runs = [chase(jumps) for _ in range(2)]
        steering, update = np.min([times for times, _ in runs], axis=0).T
        assert runs[0][1] == runs[1][1] > 0
        means.append(steering.mean() / update.mean())
        worsts.append(steering.max() / update.mean())
    figures[subject, "mean"], figures[subject, "worst"] = max(means), max(worsts)


def report(figures):
    def column(name, kinds=WORLDS):
        return [figures[kind, name] for kind in kinds]

    step, chased = figures[COSTS, "step"], ["large cave", *WORLDS]
    yield Table(
        "Jump maps",
        [
            "Levels",
            "Routes",
            "Completed",
            "Pairs",
            "Joined",
            "Thorough",
            "Time",
            "Build",
            "Thorough",
        ],
        [
            [
                kind,
                number(figures[kind, "routes"]),
                number(figures[kind, "completed"], "%"),
                number(figures[kind, "pairs"]),
                *(number(figures[kind, name], "%") for name in ("joined", "thorough")),
                ratio(figures[kind, "time"]),
                *(duration(figures[kind, name]) for name in ("build", "thorough build")),
            ]
            for kind in figures.subjects("routes", "pairs", "time", "thorough build")
        ],
        f"Pairs are floors that random play joined, with {len(TUNINGS)} tunings. Time is a route's "
        "median over the best found. A build is for each tile of floor, and a batched hero's step "
        f"takes {duration(step)}. A cave of {number(figures[COSTS, 'tiles'])} such tiles is built "
        f"in {duration(figures[COSTS, 'build'])}, and edited "
        f"in {duration(figures[COSTS, 'edit'])}.",
    )
    yield Table(
        f"{CHASERS} chasers, over their own update",
        ["Levels", "Mean frame", "Worst frame"],
        [
            [subject, ratio(figures[subject, "mean"]), ratio(figures[subject, "worst"])]
            for subject in figures.subjects("mean")
        ],
        "On the worst level. Each frame's time is the lesser of two equal chases.",
    )
    public, caves = ["Public levels"], ["Caves"]
    yield Target("Found routes completed", column("completed"), at_least=100, unit="%")
    yield Target("Floors joined, public levels", column("joined", public), at_least=99, unit="%")
    yield Target("Floors joined, caves", column("joined", caves), at_least=95, unit="%")
    yield Target("The same, thorough", column("thorough", caves), at_least=98, unit="%")
    yield Target("A route's time, public levels", column("time", public), at_most=1.15)
    builds = [seconds / step for seconds in column("build")]
    yield Target("Building a tile of floor", builds, at_most=8000, unit=" steps")
    edit = 100 * figures[COSTS, "edit"] / figures[COSTS, "build"]
    yield Target("One `set_tile`, of a build", [edit], at_most=3, unit="%")
    yield Target("Chasers, mean frame", column("mean", chased), at_most=15)
    yield Target("Chasers, worst frame", column("worst", chased), at_most=60)
