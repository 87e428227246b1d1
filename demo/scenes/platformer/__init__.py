"""Run, jump, push crates and rewind time in a Tiled level."""
