- id: check-complete
  name: pace check-complete
  description: The phases that this commit starts or completes are complete, approved and checked.
  entry: pace check-complete --git-hook
  args: [--since, HEAD]
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
