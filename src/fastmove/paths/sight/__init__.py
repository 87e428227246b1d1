"""What can be seen from a cell: lines of sight and the field of view."""
