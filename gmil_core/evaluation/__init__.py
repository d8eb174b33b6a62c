"""Measuring methods on held-out files, and the marks on a random sample of checks."""
