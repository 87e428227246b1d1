"""`Projectiles`: a pool of shots that fly straight."""


class Projectiles:
    __module__ = "fastmove"
