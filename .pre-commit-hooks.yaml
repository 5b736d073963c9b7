- id: checks-of-checks
  name: checks of checks
  description: Give a verdict to each check of the suites that read a changed file.
  entry: checks-of-checks validate --changed
  language: python
  # A commit that only deletes files names none. Then every suite runs.
  always_run: true
  # One process, since each would load every suite to learn what it reads.
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
