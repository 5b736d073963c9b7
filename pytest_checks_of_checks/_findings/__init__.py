"""Remarks on a suite, and the one table of their kinds."""
