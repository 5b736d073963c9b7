"""One run over some suites, whichever door it came in by."""
