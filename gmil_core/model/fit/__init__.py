"""Maximising the likelihood of bag labels."""
