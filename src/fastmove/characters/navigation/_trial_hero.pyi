from typing import Any, Self, final

from fastmove._base.types import Point
from fastmove.characters.tuning import PlatformerTuning
from fastmove.collision.options import Options
from fastmove.collision.scene._scene import Scene
from fastmove.collision.scene._zone_table import ZoneTable

@final
class TrialHero:
    def __new__(
        cls,
        scene: Scene,
        size: Point,
        options: Options,
        tuning: PlatformerTuning,
        hazards: ZoneTable,
        abilities: dict[str, Any],
    ) -> Self: ...
