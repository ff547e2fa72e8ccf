- id: codex-review-check
  name: codex-review approval covers the pushed commit
  entry: codex-review check --pushed
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
