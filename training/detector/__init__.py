"""Trains the network behind `--method fused`."""
