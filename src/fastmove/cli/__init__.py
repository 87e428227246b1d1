"""The `fastmove` command."""

from fastmove.cli.arguments import main

__all__ = ["main"]
