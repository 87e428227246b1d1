"""Many agents on cells, a move a turn, and never two on one."""
