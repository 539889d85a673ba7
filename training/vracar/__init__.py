"""Trains the cascade and tunes the detector of Vračar et al."""
