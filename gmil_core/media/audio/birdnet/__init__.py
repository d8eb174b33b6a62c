"""Describing sound with BirdNET (the `birdnet` extra)."""
