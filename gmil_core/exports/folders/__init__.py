"""Exports that write a file for each recording or photo."""
