"""Searches over a library: its scan indexes, sessions and structural questions."""
