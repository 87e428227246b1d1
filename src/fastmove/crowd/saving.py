"""A crowd's agents and fields as plain data, and back. The caller holds the grid's lock."""

from fastmove._base import state
from fastmove.crowd._agents import AgentStore
from fastmove.crowd._flow_fields import FieldCache, GroupField
from fastmove.crowd.orders import NO_FIELD


def save(store: AgentStore, cache: FieldCache) -> state.State:
    # A field's distances follow from the map, and are found again. Its directions also depend on
    # past crowding, so they are saved; and so is how far the flood for the next ones has got.
    rerouting, density = cache.rerouting, cache.density
    current = rerouting is not None and rerouting.version == store.nav_map.version
    return {
        "end": store.end,
        "agents": {name: state.packed(array[: store.end]) for name, array in store.arrays.items()},
        "flow_fields": [field and _save_field(field, store) for field in cache.flow_fields],
        "density": None if density is None else state.packed(density),
        "rerouting": (cache.flow_fields.index(rerouting), cache.progress) if current else None,
    }


def load(store: AgentStore, cache: FieldCache, shape: tuple[int, int], saved: state.State) -> None:
    for name, array in store.arrays.items():
        array[: saved["end"]] = state.unpacked(saved["agents"][name])
    store.end = saved["end"]
    cache.flow_fields.extend(field and _load_field(field, store) for field in saved["flow_fields"])
    if saved["density"] is not None:
        cache.density = state.unpacked(saved["density"])
    _check_references(store, cache, shape)
    if saved["rerouting"] is not None:
        number, progress = saved["rerouting"]
        cache.start_reroute(cache.flow_fields[number], progress)


def _check_references(store: AgentStore, cache: FieldCache, shape: tuple[int, int]) -> None:
    """The kernels index by these numbers unchecked."""
    flow_fields, density = cache.flow_fields, cache.density
    live = {number: field for number, field in enumerate(flow_fields) if field}
    if not set(store.arrays["field_index"][: store.end].tolist()) <= {NO_FIELD, *live}:
        raise ValueError("the saved Crowd is damaged: an agent follows a missing field")
    if not all(0 <= field.group < len(flow_fields) for field in live.values()):
        raise ValueError("the saved Crowd is damaged: a field belongs to a missing group")
    if density is not None and (density.dtype.str, density.shape) != ("<f4", shape):
        raise ValueError("the saved Crowd is damaged: its crowding does not match its grid")


def _save_field(field: GroupField, store: AgentStore) -> state.State:
    directions = field.direction_array if field.version == store.nav_map.version else None
    return {
        "goals": state.packed(field.goals),
        "size": field.size,
        "group": field.group,
        "age": field.age,
        "idle": field.idle,
        "directions": None if directions is None else state.packed(directions),
    }


def _load_field(saved: state.State, store: AgentStore) -> GroupField:
    field = GroupField(state.unpacked(saved["goals"]), saved["size"])
    if saved["directions"] is not None:
        field.restore(store, state.unpacked(saved["directions"]))
    field.group, field.age, field.idle = saved["group"], saved["age"], saved["idle"]
    return field
