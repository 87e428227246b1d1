"""A hero that runs and jumps in arcade. This runs in arcade's own environment."""

import arcade

from benchmarks.arcade_box import ArcadeBox


class ArcadeHero(ArcadeBox):
    def play(self, start, controls, tuning):
        """Speeds are in pixels a step, which is how arcade counts them."""
        run_speed, jump_speed, gravity = tuning
        hero = arcade.SpriteSolidColor(*self.size, start[0], -start[1])
        engine = arcade.PhysicsEnginePlatformer(hero, walls=self.walls, gravity_constant=gravity)
        centers = []
        for move, jump in controls:
            hero.change_x = move * run_speed
            if jump and hero.change_y == 0:  # cheaper than `can_jump`, which tests for a floor
                hero.change_y = jump_speed
            engine.update()
            centers.append((hero.center_x, -hero.center_y))
        return centers
