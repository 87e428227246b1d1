"""Flow fields: the way to the nearest goal from every cell."""
