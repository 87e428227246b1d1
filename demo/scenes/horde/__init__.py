"""A top-down shooter: one hero against a thousand monsters, in four rooms."""
