"""What a run can add to the verdicts: one folder and one registration each."""
