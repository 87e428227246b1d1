from typing import final

from fastmove._base.types import FloatArray
from fastmove.paths.map.rules import StepRules

@final
class Costs:
    @property
    def array(self) -> FloatArray | None: ...
    @property
    def rules(self) -> StepRules: ...
