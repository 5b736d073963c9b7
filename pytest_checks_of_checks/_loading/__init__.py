"""Finding, pairing and reading suites and example sets."""
