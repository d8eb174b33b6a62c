"""Simulated sample data, and the seeded generators that make it."""
