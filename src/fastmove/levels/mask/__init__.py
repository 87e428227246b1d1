"""Walk masks: images in which each pixel is a cell, and its colour says whether it is open.

`loader` applies the user's rule, and `images` decodes files and measures their pixels. For
`walkable="auto"`, `auto_rule` finds the tones, `tones` says which is the floor, and `refusal`
suggests a rule when that is unclear.
"""
