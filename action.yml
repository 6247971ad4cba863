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
    description: A TOML file of these settings and of others, such as ignore or fail_on.
  since:
    description: The revision to compare with. By default the base branch, or the previous push.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.before }}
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
    - name: Install polydrift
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
        flags=("--since=$SINCE" ${SOURCE_LANG:+"--source-lang=$SOURCE_LANG"} ${CONFIG:+"--config=$CONFIG"})
        while read -r pattern; do
          flags+=(${pattern:+"--pattern=$pattern"})
        done <<< "$PATTERNS"
        check() { "$RUNNER_TEMP/polydrift/bin/polydrift" check "${flags[@]}" --format "$1" -- "$TREE"; }
        check markdown >> "$GITHUB_STEP_SUMMARY" || [ $? = 3 ] || exit 2
        if [ -n "$SARIF_FILE" ]; then
          check sarif > "$SARIF_FILE" || [ $? = 3 ]
        fi
        check github
