"""Importing and calling users' Python and commands."""
