# messages.judgments.jsonl holds the answers of the two Python judges beside this file. To record them anew:
#   checks-of-checks judge messages.checks.yaml --judge vocabulary --python judges.py:by_vocabulary
#   checks-of-checks judge messages.checks.yaml --judge structure --python judges.py:by_structure
checks:
  - id: has-code
    why: Support finds the log entry by its code.
    rule: {rule: pattern_present, path: code, pattern: '^E\d{3}$'}
  - id: says-what-to-do
    why: A message that only names the problem leaves the user stuck.
    rubric_item: The message tells the user something that they can do next. An apology is not a next step.

known_good:
  - id: too-large
    provenance: synthetic
    example: {code: E413, message: The file is over 20 MB. Choose a smaller one.}
  - {id: expired, provenance: synthetic, example: {code: E401, message: Your login has expired. Sign in again.}}
known_bad:
  - id: only-sorry
    provenance: synthetic
    targets: [says-what-to-do]
    example: {code: E500, message: Something went wrong. We are sorry.}
mutations:
  - {id: bare, operator: {op: set, path: message, value: Upload failed.}, applies_to: "*", targets: [says-what-to-do]}
  - {id: no-code, operator: {op: clear, path: code}, applies_to: "*", targets: [has-code]}
