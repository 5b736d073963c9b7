"""Finding a document that tells two rules apart."""
