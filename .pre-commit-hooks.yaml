- id: polydrift
  name: Translations follow their source
  description: Names the translations that a commit's edits leave behind.
  entry: polydrift check . --since HEAD
  language: python
  files: \.(md|markdown|mdx|rst|html?|txt|pot?|xlf|xliff|json|arb|ya?ml)$
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
