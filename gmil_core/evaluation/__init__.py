"""Measuring methods on held-out files, and precision on a checked sample."""
