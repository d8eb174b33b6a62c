"""Tables of checks, and of candidates to check."""
