"""Decoding recordings, and what recorders write into them."""
