"""Seven small games that use only the public API of fastmove. Run `python -m demo`."""
