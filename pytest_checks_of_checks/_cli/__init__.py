"""The checks-of-checks command: one module for each subcommand."""
