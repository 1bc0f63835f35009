"""Errors, limits, bitsets and files: what every layer uses."""
