"""Readers of the files that users bring: boxes and fields."""
