"""The table of every public call, with a module for each area. `table.py` explains the rows."""
