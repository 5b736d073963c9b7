"""pytest's nodes, and the gathering of their results."""
