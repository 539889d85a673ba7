"""The ways to find windows in a picture."""
