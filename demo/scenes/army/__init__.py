"""Box-select among thousands of units, order them about, and paint walls."""
