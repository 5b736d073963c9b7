"""What a change to a suite does, against its version in git."""
