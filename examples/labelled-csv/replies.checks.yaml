checks:
  - id: has-sources
    why: An answer without a source can't be checked against the catalogue.
    rule: {rule: min_items, path: sources, min: 1}
  - id: no-boilerplate
    why: Shoppers ask about products, and not about the model.
    rule: {rule: pattern_absent, path: answer, pattern: '(?i)\bas an AI\b'}

# One labelled sheet feeds both lists.
known_good:
  - &row
    file: replies.csv
    where: {path: label, equals: good}
    id_from: id
    example_from: reply
    parse: json
    provenance: synthetic
known_bad:
  - {<<: *row, where: {path: label, equals: unsourced}, targets: [has-sources]}
  - {<<: *row, where: {path: label, equals: boilerplate}, targets: [no-boilerplate]}
