"""A walk mask like those painted for adventure games: one colour, with soft and curved edges."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIZE = (1920, 1080)
SOFTNESS = 4  # pixels: the radius of the blur

# Outlines as (x, y, x radius, y radius), in pixels.
FLOORS = [(520, 720, 440, 270), (1380, 740, 460, 260), (960, 640, 380, 150), (1250, 400, 170, 270)]
OBSTACLES = [(480, 720, 150, 70), (960, 640, 90, 50), (1400, 760, 190, 80), (1240, 420, 50, 60)]
ISLAND = (380, 190, 220, 100)


def wavy_outline(shape, random):
    x, y, x_radius, y_radius = shape
    angle = np.linspace(0, 2 * np.pi, 360, endpoint=False)
    swell = 1 + sum(
        0.04 * np.sin(lobes * angle + random.uniform(0, 2 * np.pi)) for lobes in (3, 5, 8)
    )
    outline = x + x_radius * swell * np.cos(angle), y + y_radius * swell * np.sin(angle)
    return np.column_stack(outline).ravel().tolist()


def paint_mask(random):
    """Green on transparent: a winding floor with obstacles, and an island out of reach."""
    alpha = Image.new("L", SIZE)
    canvas = ImageDraw.Draw(alpha)
    for shapes, opacity in ([*FLOORS, ISLAND], 255), (OBSTACLES, 0):
        for shape in shapes:
            canvas.polygon(wavy_outline(shape, random), fill=opacity)
    mask = Image.new("RGB", SIZE, "lime")
    mask.putalpha(alpha.filter(ImageFilter.GaussianBlur(SOFTNESS)))
    return mask
