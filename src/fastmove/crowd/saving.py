"""A crowd's agents and fields as plain data, and back. The caller holds the grid's lock."""

from fastmove._base import state
from fastmove.crowd._agents import AgentStore
from fastmove.crowd._flow_fields import FieldCache, GroupField
from fastmove.crowd.orders import NO_GUIDE


def save(herd: AgentStore, traffic: FieldCache) -> state.State:
    # A field's distances follow from the map, and are found again. Its directions also depend on
    # past crowding, so they are saved; and so is how far the flood for the next ones has got.
    rebuilding, density = traffic.rebuilding, traffic.density
    current = rebuilding is not None and rebuilding.version == herd.nav_map.version
    return {
        "end": herd.end,
        "agents": {name: state.packed(array[: herd.end]) for name, array in herd.arrays.items()},
        "guides": [guide and _save_guide(guide, herd) for guide in traffic.guides],
        "density": None if density is None else state.packed(density),
        "rebuilding": (traffic.guides.index(rebuilding), traffic.progress) if current else None,
    }


def load(herd: AgentStore, traffic: FieldCache, shape: tuple[int, int], saved: state.State) -> None:
    for name, array in herd.arrays.items():
        array[: saved["end"]] = state.unpacked(saved["agents"][name])
    herd.end = saved["end"]
    traffic.guides.extend(guide and _load_guide(guide, herd) for guide in saved["guides"])
    if saved["density"] is not None:
        traffic.density = state.unpacked(saved["density"])
    _check_references(herd, traffic, shape)
    if saved["rebuilding"] is not None:
        number, progress = saved["rebuilding"]
        traffic.resume(traffic.guides[number], progress)


def _check_references(herd: AgentStore, traffic: FieldCache, shape: tuple[int, int]) -> None:
    """The kernels index by these numbers unchecked."""
    guides, density = traffic.guides, traffic.density
    live = {number: guide for number, guide in enumerate(guides) if guide}
    if not set(herd.arrays["guide"][: herd.end].tolist()) <= {NO_GUIDE, *live}:
        raise ValueError("the saved Crowd is damaged: an agent follows a missing field")
    if not all(0 <= guide.group < len(guides) for guide in live.values()):
        raise ValueError("the saved Crowd is damaged: a field belongs to a missing group")
    if density is not None and (density.dtype.str, density.shape) != ("<f4", shape):
        raise ValueError("the saved Crowd is damaged: its crowding does not match its grid")


def _save_guide(guide: GroupField, herd: AgentStore) -> state.State:
    arrivals = guide.arrival_array if guide.version == herd.nav_map.version else None
    return {
        "goals": state.packed(guide.goals),
        "size": guide.size,
        "group": guide.group,
        "age": guide.age,
        "idle": guide.idle,
        "arrivals": None if arrivals is None else state.packed(arrivals),
    }


def _load_guide(saved: state.State, herd: AgentStore) -> GroupField:
    guide = GroupField(state.unpacked(saved["goals"]), saved["size"])
    if saved["arrivals"] is not None:
        guide.restore(herd, state.unpacked(saved["arrivals"]))
    guide.group, guide.age, guide.idle = saved["group"], saved["age"], saved["idle"]
    return guide
