"""Hold off a rippling formation, from behind bunkers that wear away."""
