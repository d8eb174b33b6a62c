"""Training: from file labels, then from checks, and judging the result."""
