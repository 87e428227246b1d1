"""Where agents go: their groups, orders, fields and routes."""
