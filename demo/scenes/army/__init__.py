"""Order thousands of units over a narrow bridge, and take the other team's banner."""
