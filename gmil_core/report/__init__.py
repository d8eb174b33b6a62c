"""The survey report: what it says, its figures, and its forms."""
