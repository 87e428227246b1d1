"""The platformer's rules, with no window."""

import math
import random
from dataclasses import replace

import pytest

from demo.scenes.platformer import tiles
from demo.scenes.platformer.game import DAZE_SECONDS, SMALL, TALL, TILE, TUNING
from demo.shell.play import Play
from tests.demo.playing import advance

CLIFF_TOP = 5 * TILE  # of both cliffs: the one past the crates, and the one past the pillar


def run(play, seconds, *keys):
    play.controls.hold(*keys)
    advance(play, seconds)


def place(play, column, row):
    play.game.hero.reset((column * TILE, row * TILE))


def take(play, kind):
    x, y, width, height = play.game.level.find(type=kind)[0].rect
    play.game.hero.reset((x + width / 2, y + height))
    run(play, 1)


def summary(game):
    state = game.state
    movers = [game.hero, game.wolf, *game.crates, *state.enemies, *state.fireballs]
    return (
        [(each.body.rect, each.body.velocity) for each in movers],
        [ferry.rect for ferry in game.ferries],
        game.power_ups.enabled.tolist(),
        game.items.to_array().tobytes(),
        repr(state),
    )


def test_the_script_meets_everything_on_its_way_to_the_flag():
    play = Play("platformer", autoplay=True)
    game, body = play.game, play.game.hero.body
    upper, lower = (crate.body for crate in game.crates)
    states, floors, squeezed, carried, wall_jumps, lives = set(), set(), [], 0, 0, []
    while not game.won and play.clock.time < 150:
        at_wall = game.hero.wall_side != 0 and not body.on_floor
        play.advance(1 / 60)
        states.add(game.hero.state)
        floors.update(contact.collider for contact in body.contacts)
        lives.append(game.state.lives)
        wall_jumps += at_wall and game.hero.jumped and not game.rewinding
        carried += game.pushing and body.touched == lower and upper.feet[1] == lower.rect[1]
        if body.embedded:
            squeezed.append(body.feet)
    tally = game.state.tally
    assert game.won
    assert min(lives) < lives[0] == lives[-1]  # it fell, and took that back
    assert not tally["hurt"]
    assert tally["coin"] > tally["bump"] > 0
    assert tally["stomp"]
    assert tally["shot"]
    assert game.state.wolf_dazed_until
    assert wall_jumps >= 2
    assert carried > 60
    assert {"run", "jump", "climb", "crouch"} <= states
    assert all(ferry in floors for ferry in game.ferries)
    assert squeezed[-1][0] - squeezed[0][0] > TILE
    assert len({y for _, y in squeezed}) == 1  # along the floor, and never onto the roof
    assert body.size == TALL


def test_rewinding_passes_through_every_earlier_state():
    play = Play("platformer", autoplay=True)
    game, past = play.game, {}
    while not game.won:
        assert play.clock.time < 150  # or a script that is stuck would fill the memory
        past[game.state.time] = summary(game)
        play.advance(1 / 60)
    play.controls.hold("z")
    while game.history:
        play.controls.step()
        game.step(1 / 60, play.controls)
        assert summary(game) == past[game.state.time]
    assert game.state.time == 0


def test_rewinding_undoes_the_last_life_however_long_the_player_waits():
    play = Play("platformer")
    play.game.state.lives = 1
    place(play, 32.5, 6)
    run(play, 5)
    assert play.game.state.lives == 0
    run(play, 0.1, "z")
    assert play.game.state.lives == 1


def reaches_cliff(play, start, cliff):
    """Whether any of many seeded tries, with a run-up and then jumps at walls, lands on top."""
    hero, chance = play.game.hero, random.Random(1)
    for _ in range(150):
        place(play, *start)
        run_up, move, held = chance.randrange(30), 1, False
        for step in range(150):
            if step > run_up and hero.wall_side and not hero.body.on_floor and hero.body.vy > -60:
                held, move = not held, chance.choice((-1, 1))
            elif step == run_up:
                held = True
            hero.update(1 / 60, move=move, run=True, jump_held=held)
            if hero.body.on_floor and hero.body.feet[1] == CLIFF_TOP and hero.body.x > cliff * TILE:
                return True
    return False


@pytest.mark.parametrize("stacked", [False, True])
def test_the_first_cliff_needs_one_crate_on_the_other(stacked):
    play = Play("platformer")
    upper, lower = (crate.body for crate in play.game.crates)
    lower.teleport((139 * TILE, 12 * TILE), anchor="feet")
    upper.teleport(
        ((139 if stacked else 137) * TILE, (10 if stacked else 12) * TILE), anchor="feet"
    )
    assert reaches_cliff(play, (upper.x / TILE, upper.rect[1] / TILE), 142) == stacked


@pytest.mark.parametrize("wall_jump", [None, TUNING.wall_jump])
def test_the_last_cliff_needs_the_wall_jump(wall_jump):
    play = Play("platformer")
    play.game.hero.tuning = replace(TUNING, wall_jump=wall_jump)
    assert reaches_cliff(play, (152, 12), 155) == bool(wall_jump)


@pytest.mark.parametrize(("column", "key"), [(128, "right"), (133, "left")])
def test_a_crate_pushed_into_the_water_comes_home(column, key):
    play = Play("platformer")
    crate = play.game.crates[1]
    place(play, column, 12)
    for _ in range(600):
        run(play, 1 / 60, key)
        if crate.body.feet[1] > 12 * TILE:
            break
    assert crate.body.feet != crate.home
    run(play, 3)
    assert crate.body.feet == crate.home


def test_enemies_pace_their_own_floors_and_never_reach_a_lantern():
    play = Play("platformer")
    enemies = play.game.state.enemies
    trails = [[] for _ in enemies]
    for _ in range(100):
        run(play, 0.2)
        for trail, enemy in zip(trails, enemies, strict=True):
            trail.append(enemy.body.feet)
    for trail in trails:
        [floor] = {y for _, y in trail}
        left, right = min(trail)[0], max(trail)[0]
        assert right - left > TILE
        assert not any(y == floor and left - 11 < x < right + 11 for x, y in play.game.lanterns)


def test_the_wolf_jumps_up_to_the_hero_and_goes_home_again():
    play = Play("platformer")
    game, wolf = play.game, play.game.wolf
    game.state.safe_until = math.inf
    for lantern in game.lanterns:
        game.hero.reset(lantern)
        assert not wolf.sees(game.hero.body)
    place(play, 41, 6)
    run(play, 5)
    assert wolf.body.feet == pytest.approx(game.hero.body.feet, abs=2)
    place(play, 2, 12)
    run(play, 6)
    assert wolf.body.feet == pytest.approx(wolf.home, abs=2)


def test_a_stomp_makes_the_wolf_harmless_for_a_while():
    play = Play("platformer")
    game, wolf = play.game, play.game.wolf
    wolf.home = 25 * TILE, 10 * TILE  # away from the other enemies
    wolf.character.reset(wolf.home)
    place(play, 25, 8)
    run(play, 0.4)
    assert game.wolf_dazed
    game.hero.reset(wolf.body.feet)
    run(play, DAZE_SECONDS - 0.4)
    assert not game.state.tally["hurt"]
    run(play, 1.2)
    assert game.state.tally["hurt"] == 1


def test_play_after_a_rewind_in_mid_chase_repeats_itself():
    play = Play("platformer")
    place(play, 41, 6)
    play.game.state.safe_until = math.inf
    run(play, 1)
    run(play, 1)
    assert play.game.wolf.body.feet[1] < play.game.wolf.home[1]
    first = summary(play.game)
    run(play, 1, "z")
    run(play, 1)
    assert summary(play.game) == first


def test_fire_comes_with_the_flower_and_is_one_ball_per_press():
    play = Play("platformer")
    run(play, 0.3, "x")
    assert not play.game.state.fireballs
    take(play, "flower")
    run(play, 0.3, "x")
    assert len(play.game.state.fireballs) == 1


def test_crouching_comes_with_the_mushroom_and_enters_a_tunnel_from_rest():
    play = Play("platformer")
    hero = play.game.hero
    run(play, 0.2, "down")
    assert hero.state == "idle"
    take(play, "mushroom")
    run(play, 2, "right")
    assert hero.body.on_wall
    mouth = hero.body.x
    run(play, 0.6, "right", "down")
    assert hero.body.x > mouth + TILE


def test_a_fall_costs_a_life_and_returns_to_the_last_lantern():
    play = Play("platformer")
    game, lives = play.game, play.game.state.lives
    place(play, 32.5, 12)
    run(play, 2)
    assert game.state.lives == lives - 1
    assert game.hero.body.feet == game.lanterns[0]


@pytest.mark.parametrize("kind", ["mushroom", "flower"])
def test_an_enemy_takes_a_power_up_and_then_a_life(kind):
    play = Play("platformer")
    game, state, lives = play.game, play.game.state, play.game.state.lives
    take(play, kind)
    assert state.tall or state.fiery
    for left in lives, lives - 1:
        game.hero.body.teleport(state.enemies[0].body.feet, anchor="feet")
        run(play, 0.1)
        assert (game.hero.body.size, state.fiery, state.lives) == (SMALL, False, left)
        game.hero.body.teleport(state.checkpoint, anchor="feet")
        run(play, 2)


def test_the_picture_of_the_ground_covers_the_cells_that_have_tiles():
    level = Play("platformer").game.level
    covered = {
        ((left + x) // TILE, (top + y) // TILE)
        for image, (left, top) in tiles.pieces(level, "Ground")
        for x in range(0, image.width, 3)
        for y in range(0, image.height, 3)
        if image.getpixel((x, y))[3]
    }
    rows, columns = level.layers["Ground"].ids.nonzero()
    assert covered == set(zip(columns.tolist(), rows.tolist(), strict=True))
