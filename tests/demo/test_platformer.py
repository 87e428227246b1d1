"""The platformer's rules, with no window."""

from demo.scenes.platformer.game import SMALL, TALL, TILE
from demo.shell.play import Play


def run(play, seconds):
    for _ in range(round(seconds * 60)):
        play.advance(1 / 60)


def test_the_script_meets_everything_on_its_way_to_the_flag():
    play = Play("platformer", autoplay=True)
    game, body = play.game, play.game.hero.body
    states, floors, squeezed = set(), set(), []
    while not game.won and play.clock.time < 150:
        play.advance(1 / 60)
        states.add(game.hero.state)
        floors.update(contact.collider for contact in body.contacts)
        if body.embedded:
            squeezed.append(body.feet)
    assert game.won
    assert not game.tally["hurt"]
    assert game.tally["coin"] > game.tally["bump"] > 0
    assert game.tally["stomp"]
    assert game.tally["shot"]
    assert {"run", "jump", "climb"} <= states
    assert all(ferry.platform in floors for ferry in game.ferries)
    assert squeezed[-1][0] - squeezed[0][0] > TILE
    assert len({y for _, y in squeezed}) == 1  # along the floor, and never onto the roof
    assert body.size == TALL


def test_one_fireball_per_press():
    play = Play("platformer")
    play.controls.press("x")
    run(play, 0.3)
    assert len(play.game.fireballs) == 1
    play.controls.release("x")
    play.controls.tap("x")
    run(play, 0.1)
    assert len(play.game.fireballs) == 2


def test_a_fall_costs_a_life_and_returns_to_the_last_lantern():
    play = Play("platformer")
    game, lives = play.game, play.game.lives
    game.hero.body.teleport((32.5 * TILE, 12 * TILE))
    run(play, 2)
    assert game.lives == lives - 1
    assert game.hero.body.feet == game.lanterns[0]


def test_an_enemy_shrinks_a_tall_hero_and_takes_a_life_from_a_small_one():
    play = Play("platformer")
    game, lives = play.game, play.game.lives
    game.hero.body.teleport(game.mushrooms[0], anchor="feet")
    run(play, 1)
    for left in lives, lives - 1:
        game.hero.body.teleport(game.enemies[0].body.feet, anchor="feet")
        run(play, 0.1)
        assert (game.hero.body.size, game.lives) == (SMALL, left)
        game.hero.body.teleport(game.checkpoint, anchor="feet")
        run(play, 2)
