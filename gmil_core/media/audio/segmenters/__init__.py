"""The ways of cutting recordings."""
