- id: polydrift
  name: Translations follow their source
  description: Names the translations that a commit's edits leave behind.
  entry: polydrift check . --since auto
  language: python
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
