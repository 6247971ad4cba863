# Copy this to .github/workflows/translations.yml in the repository of your documents.
name: Translations

on:
  pull_request:
  merge_group:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      # Name the repository and the commit of your copy of polydrift.
      - uses: OWNER/polydrift@COMMIT
        with:
          tree: docs
          pattern: "{lang}/{path}.md"
          source-lang: en
