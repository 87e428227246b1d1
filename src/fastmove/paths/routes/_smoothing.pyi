from typing import final

@final
class Smoother: ...
