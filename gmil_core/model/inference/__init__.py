"""Exact inference over the number of positive instances in a bag. It takes only arrays."""
