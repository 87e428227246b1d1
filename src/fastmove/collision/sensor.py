"""`Sensor`: reports what enters and leaves some zones."""


class Sensor:
    __module__ = "fastmove"
