"""Tools for testing a game without a display."""
