"""Renderers. Each reads only a run's results."""
