"""The built-in features of sound."""
