"""Training and applying a project's models, and keeping their scores."""
