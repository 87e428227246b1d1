"""The box of `boxes.py` in arcade. This runs in arcade's own environment, where y points up."""

import arcade


def sprite(x, y, width, height):
    return arcade.SpriteSolidColor(width, height, x + width / 2, -(y + height / 2))


class ArcadeBox:
    def __init__(self, walls, size):
        self.walls = arcade.SpriteList(use_spatial_hash=True)
        self.walls.extend([sprite(*wall) for wall in walls])
        self.size = size

    def track(self, start, speed, gravity, steps):
        x, y = start
        box = arcade.SpriteSolidColor(*self.size, x, -y)
        if gravity:
            engine = arcade.PhysicsEnginePlatformer(box, walls=self.walls, gravity_constant=gravity)
        else:
            engine = arcade.PhysicsEngineSimple(box, self.walls)
        centers = []
        for _ in range(steps):
            box.change_x = speed
            engine.update()
            centers.append((box.center_x, -box.center_y))
        return centers
