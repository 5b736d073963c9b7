"""Renderers. Each reads only the report's JSON value."""
