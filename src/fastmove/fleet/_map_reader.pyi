from fastmove.fleet._graph import MoveGraph
from fastmove.paths._navmap import NavMap

def graph_of(nav_map: NavMap, *, counts_turns: bool = False) -> MoveGraph: ...
