"""What a person should check or label next."""
