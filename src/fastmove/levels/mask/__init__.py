"""Walk masks: images in which each pixel is a cell, and its colour says whether it is open.

`loader` applies the user's rule, `auto_rule` finds the tones for `walkable="auto"`, and `images`
decodes files and measures their pixels.
"""
