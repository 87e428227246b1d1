"""Searches over cells that have closed steps, links or hexes, or that choose among ties."""
