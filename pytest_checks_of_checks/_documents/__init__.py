"""Bytes to JSON values with positions, and safe writes."""
