"""Trains the appearance network: `python -m training.appearance --data DIR --work DIR`."""
