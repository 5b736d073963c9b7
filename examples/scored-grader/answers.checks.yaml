# A grader with a score, held to labels that it can't match exactly. The answers are made up, and model-labelled.
checks:
  - id: has-the-facts
    rule:
      rule: python
      callable: overlap.py:recall
      bind: {answer: answer, reference: reference}
      style: score
      threshold: 0.6
    subject: answer
    tolerance: {false_fails: 0.1, misses: 0.2}
known_good:
  - {file: answers.csv, where: {path: label, equals: good}, id_from: id, provenance: synthetic}
known_bad:
  - {file: answers.csv, where: {path: label, equals: bad}, id_from: id, provenance: synthetic, targets: [has-the-facts]}
mutations:
  # A mutant is bad by construction, so the tolerance never excuses one.
  - id: dodge
    operator: {op: set, path: answer, value: Please contact us.}
    applies_to: [returns, hours]
    targets: [has-the-facts]
    because: it lacks
