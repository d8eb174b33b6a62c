"""What is here? Species by BirdNET, or groups of like sounds, with no labels."""
