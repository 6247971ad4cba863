"""The GitHub Action and the pre-commit hook, against their makers' linters, and run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests import needs
from tests.git import DE, EN, FLAGS, Repository

ROOT = Path(__file__).parents[2]
ACTION, HOOKS = ROOT / "action.yml", ROOT / ".pre-commit-hooks.yaml"
WORKFLOW = ROOT / "deploy/github-workflow.yml"


def succeeds(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def site(tmp_path):
    repository = Repository(tmp_path / "site")
    repository.commit({"docs/en/logs.md": EN, "docs/de/logs.md": DE})
    repository.write({"docs/en/logs.md": EN.replace("every night", "every hour")})
    return repository


def test_the_linters_pass_the_action_and_its_workflow(site):
    for schema, file in ("github-actions", ACTION), ("github-workflows", WORKFLOW):
        succeeds(sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema, file)
    # Used from the same repository, the action's own inputs are checked too.
    workflow = WORKFLOW.read_text().replace("OWNER/polydrift@COMMIT", "./")
    site.write({".github/workflows/translations.yml": workflow, "action.yml": ACTION.read_text()})
    succeeds(needs.program("actionlint"), cwd=site.folder)


def test_the_action_annotates_and_fails(site, tmp_path):
    step = yaml.safe_load(ACTION.read_text())["runs"]["steps"][-1]
    (tmp_path / "polydrift").symlink_to(sys.prefix)
    inputs = {"tree": "docs", "pattern": "{lang}/{path}.md\n{lang}/{path}.mdx\n", "config": ""}
    inputs |= {"source-lang": "en", "since": "main", "sarif-file": "found.sarif"}
    env = {
        name: inputs[value.strip("${} ").removeprefix("inputs.")]
        for name, value in step["env"].items()
    }
    env |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    script = [needs.program("bash"), "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(script, cwd=site.folder, env=os.environ | env, capture_output=True)
    assert done.returncode == 3, done.stderr
    assert done.stdout.startswith(b"::error file=docs/de/logs.md,line=5,")
    assert "every hour" in (tmp_path / "summary").read_text()
    assert len(json.loads((site.folder / "found.sarif").read_text())["runs"][0]["results"]) == 1


def test_the_hook_stops_a_commit_until_the_translation_follows(site, tmp_path, monkeypatch):
    succeeds(sys.executable, "-m", "pre_commit", "validate-manifest", HOOKS)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    # As it is shipped, but with this installation in the place of a new one.
    [hook] = yaml.safe_load(HOOKS.read_text())
    hook |= {
        "language": "system",
        "args": [flag.replace("{lang}", "docs/{lang}") for flag in FLAGS],
    }
    config = {"repos": [{"repo": "local", "hooks": [hook]}]}
    site.write({".pre-commit-config.yaml": yaml.dump(config)})
    succeeds(sys.executable, "-m", "pre_commit", "install", cwd=site.folder)
    with pytest.raises(subprocess.CalledProcessError):
        site.commit({})
    site.commit({"docs/de/logs.md": DE.replace("jede Nacht", "jede Stunde")})
