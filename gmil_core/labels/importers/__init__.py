"""Sheets that other programs write, where their columns mean more than their content tells."""
