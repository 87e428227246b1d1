"""How agents move in one step, among each other and the walls."""
