"""JSON values, paths, limits and safe wording."""
