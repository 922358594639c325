"""A project's own Python programs, and whether what they import is installed."""
