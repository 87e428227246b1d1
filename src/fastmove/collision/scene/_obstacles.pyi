from fastmove.collision.scene._collector import Collector

def solid_bodies_in(
    collector: Collector, bounds: tuple[float, float, float, float], mask: int, layer: int | None
) -> dict[tuple[int, int], tuple[float, float, float, float]]: ...
