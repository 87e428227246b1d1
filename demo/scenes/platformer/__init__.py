"""Run, jump, stomp and squeeze through a Tiled level."""
