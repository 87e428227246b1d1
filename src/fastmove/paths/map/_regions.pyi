from typing import final

@final
class Regions: ...
