"""The rule language: one module for each family of rules."""
