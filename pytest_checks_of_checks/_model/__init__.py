"""The values that a loaded suite is made of, and the row that evaluating a check gives."""
