"""Matching with a time limit, a pattern's clauses, and strings that match it."""
