"""Plays a scene with no window."""


def advance(play, seconds):
    for _ in range(round(seconds * 60)):
        play.advance(1 / 60)
