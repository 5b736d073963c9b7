"""JSON Schema: dialects, references, the validator and a schema's clauses."""
