"""What the marks come to in a survey: presence, activity, cover and detection histories. It writes no file."""
