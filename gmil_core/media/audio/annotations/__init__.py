"""Timed annotations: Raven tables, Audacity labels and sheets of events."""
