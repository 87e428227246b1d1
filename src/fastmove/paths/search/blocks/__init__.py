"""Search by blocks of 16 x 16 cells, with vector instructions: for costs, and for floods."""
