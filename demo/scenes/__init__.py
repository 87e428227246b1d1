"""Each scene is a package of three modules.

- `game` has the rules, and knows nothing of drawing: a `Game` with `step(dt, controls)` and `won`.
  If it has `take_orders(controls)`, that is called while the game is paused.
- `view` draws them: `KEYS`, `ICON`, `draw(pen, game, alpha)` and `overlay(pen, game)`.
- `script` plays them: `play(game, controls)` is a generator that yields before each step.
"""

BLURBS = {
    "adventure": "Click to walk through two rooms",
    "overworld": "Find the key, and outrun the chaser",
    "platformer": "Run, jump, stomp and squeeze",
    "invaders": "Hold off the rippling march",
    "army": "Lead 2,400 units over a narrow bridge",
    "dungeon": "Steal the crown, one turn at a time",
    "horde": "Shoot through a thousand monsters",
}
