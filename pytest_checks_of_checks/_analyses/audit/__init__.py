"""Looking for the real bugs in a check: proofs, proposals and probes, each verified on the check itself."""
