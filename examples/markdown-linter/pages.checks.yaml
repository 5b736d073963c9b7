checks:
  - id: heading-levels
    rule:
      rule: python
      callable: lint.py:heading_levels
      style: violations
      twins: ["lint.py:allows_one_skip"]

known_good:
  - {file: "good/*.md", provenance: synthetic}
known_bad:
  - {file: "bad/*.md", provenance: synthetic, targets: [heading-levels]}
mutations:
  - id: much-too-deep
    operator: {op: replace_text, path: $, old: "\n## ", new: "\n##### "}
    applies_to: "*"
    targets: [heading-levels]
