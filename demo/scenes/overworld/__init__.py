"""Fetch a key across an island, and open the vault before the crab catches you."""
