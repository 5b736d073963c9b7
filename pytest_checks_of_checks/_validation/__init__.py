"""The two passes, the trust rule, findings and gates."""
