"""A map's earlier states: saves, their migrations, snapshots and the edit log."""
