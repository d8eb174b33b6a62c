"""Saving checks, and measuring the marks by them."""
