"""Drawing a random sample, and measuring the marks by it."""
