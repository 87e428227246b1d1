"""Catch the imp that has the key, take the crown from the crypt, and get out alive."""
