"""What sensors have said, and which of it to believe."""
