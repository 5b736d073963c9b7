checks:
  - id: deployment-schema
    why: A deployment that doesn't match the schema fails halfway through a release.
    rule: {rule: json_schema, schema: schemas/deployment.schema.json}

known_good:
  - {file: "good/*", provenance: synthetic}
known_bad:
  - {file: bad/floating-tag.yaml, at: image, provenance: synthetic, targets: [deployment-schema]}
  - {file: bad/privileged-port.yaml, at: ports, provenance: synthetic, targets: [deployment-schema]}
