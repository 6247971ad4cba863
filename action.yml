name: polydrift
description: Fails a pull request that leaves translations behind, and says what each must change.
branding:
  icon: globe
  color: blue

inputs:
  tree:
    description: The folder of the documents.
    default: .
  pattern:
    description: Where the files lie below it, such as docs/{lang}/{path}.md. One pattern a line.
  source-lang:
    description: The language that the others are translated from.
  config:
    description: A TOML file of these settings and of others. By default the tree's polydrift.toml.
  since:
    description: The revision to compare with. By default the event decides.
    default: auto
  sarif-file:
    description: Where to write the result as SARIF too.

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    # hashFiles() sees only the workspace, and an action's own files lie outside of it.
    - id: source
      name: Identify this copy of polydrift
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find . -type f -not -path './.git/*' | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/polydrift
        key: polydrift-${{ runner.os }}-${{ runner.arch }}-${{ steps.python.outputs.python-version }}-${{ steps.source.outputs.digest }}
    - id: install
      name: Install polydrift
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/polydrift"
        "$RUNNER_TEMP/polydrift/bin/pip" install --quiet \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
    - name: Check the translations
      shell: bash
      # Inputs go by the environment, so that a branch's name can never become a command.
      env:
        TREE: ${{ inputs.tree }}
        PATTERNS: ${{ inputs.pattern }}
        SOURCE_LANG: ${{ inputs.source-lang }}
        CONFIG: ${{ inputs.config }}
        SINCE: ${{ inputs.since }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        flags=("--since=${SINCE:-auto}" --format=github "--write=markdown=$GITHUB_STEP_SUMMARY")
        flags+=(${SOURCE_LANG:+"--source-lang=$SOURCE_LANG"} ${CONFIG:+"--config=$CONFIG"})
        flags+=(${SARIF_FILE:+"--write=sarif=$SARIF_FILE"})
        while read -r pattern; do
          flags+=(${pattern:+"--pattern=$pattern"})
        done <<< "$PATTERNS"
        "$RUNNER_TEMP/polydrift/bin/polydrift" check "${flags[@]}" -- "$TREE"
    # After the check, so that the cache holds its compiled kernels, and also if it failed.
    - if: ${{ !cancelled() && steps.install.outcome == 'success' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/polydrift
        key: ${{ steps.cache.outputs.cache-primary-key }}
