"""Recordings: decoding, cutting, describing and playing them."""
