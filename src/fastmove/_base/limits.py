"""The sizes past which input is refused."""

MAX_SIDE = 32_767  # cells; a coordinate fits 16 bits
MAX_CELLS = 2**26  # a cell's index fits 26 bits of a heap key
MAX_COORDINATE = 2**24  # world units
MAX_LEVEL_BYTES = 256 * 2**20  # once decompressed


def check_size(name: str, width: int, height: int) -> None:
    """Refuse a map of `width` x `height` cells that is empty or too large."""
    if width < 1 or height < 1:
        raise ValueError(f"{name} is {width}x{height}; it needs at least one cell")
    if max(width, height) > MAX_SIDE or width * height > MAX_CELLS:
        raise ValueError(
            f"{name} is {width}x{height}; the limit is {MAX_SIDE:,} cells a side "
            f"and {MAX_CELLS:,} in all"
        )
