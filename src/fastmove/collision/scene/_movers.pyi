from typing import final

from typing_extensions import disjoint_base

@disjoint_base
class Movers: ...

@final
class MoverGrid: ...
