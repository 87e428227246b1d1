"""Saved state. Pickles are save games: a dict of plain data under a format version."""

from typing import Any, TypeAlias

FORMAT = 1

State: TypeAlias = dict[str, Any]


def stamped(**fields: Any) -> State:
    return {"format": FORMAT, **fields}


def opened(kind: str, state: Any) -> State:
    """The fields of a saved `kind`, if this release knows its format."""
    found = state.get("format") if isinstance(state, dict) else None
    if found != FORMAT:
        raise ValueError(
            f"this {kind} was saved in format {found!r}, and this release of fastmove reads "
            f"format {FORMAT}; a later format needs a later release"
        )
    return {key: value for key, value in state.items() if key != "format"}
