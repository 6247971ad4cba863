"""The GitHub Action and the pre-commit hook, against their makers' linters, and run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from polydrift import jobs
from tests import needs
from tests.git import DE, EN, FLAGS, TREE, Repository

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
    steps = yaml.safe_load(ACTION.read_text())["runs"]["steps"]
    [step] = [own for own in steps if "TREE" in own.get("env", ())]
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
    assert done.stdout.startswith(b"::error file=docs/en/logs.md,line=5,")
    assert "every hour" in (tmp_path / "summary").read_text()
    assert len(json.loads((site.folder / "found.sarif").read_text())["runs"][0]["results"]) == 1


def test_the_cache_key_follows_the_actions_own_files(tmp_path):
    steps = yaml.safe_load(ACTION.read_text())["runs"]["steps"]
    [step] = [own for own in steps if own.get("id") == "source"]
    (tmp_path / "action").mkdir()
    env = {"GITHUB_ACTION_PATH": str(tmp_path / "action"), "GITHUB_OUTPUT": str(tmp_path / "out")}
    for text in "a", "a", "b":
        (tmp_path / "action/a b.py").write_text(text)
        script = [needs.program("bash"), "-eo", "pipefail", "-c", step["run"]]
        subprocess.run(script, env=os.environ | env, check=True)
    first, same, other = (tmp_path / "out").read_text().split()
    assert first == same != other


@pytest.fixture
def on_event(site, tmp_path, monkeypatch):
    """The source's edit is committed on a branch. Returns the check of an event."""
    base = site.git("rev-parse", "HEAD")
    site.git("update-ref", "refs/remotes/origin/main", base)
    site.git("switch", "--create", "topic")
    head = site.commit({})

    def check(name, payload):
        text = json.dumps(payload | {"repository": {"default_branch": "main"}})
        (tmp_path / "event.json").write_text(text.replace("BASE", base).replace("TIP", head))
        monkeypatch.delenv("PRE_COMMIT", raising=False)
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
        monkeypatch.setenv("GITHUB_EVENT_NAME", name)
        monkeypatch.setenv("GITHUB_BASE_REF", "main" if "pull_request" in name else "")
        found = jobs.check_tree(site.folder / "docs", since="auto", **TREE)
        return found.passed, {base: "edits", None: "all"}[found.since]

    return check


@pytest.mark.parametrize(
    ("name", "payload", "checked"),
    [
        ("pull_request", {}, "edits"),
        ("pull_request_target", {"pull_request": {"head": {"sha": "TIP"}}}, "edits"),
        ("merge_group", {"merge_group": {"base_sha": "BASE"}}, "edits"),
        ("push", {"before": "BASE", "ref": "refs/heads/main"}, "edits"),
        ("push", {"before": "0" * 40, "ref": "refs/heads/topic"}, "edits"),
        ("push", {"before": "f" * 40, "ref": "refs/heads/topic"}, "edits"),
        ("push", {"before": "0" * 40, "ref": "refs/heads/main"}, "all"),
        ("schedule", {}, "all"),
        ("workflow_dispatch", {}, "all"),
    ],
)
def test_each_event_has_its_own_start(site, on_event, name, payload, checked):
    assert on_event(name, payload) == (False, checked)
    site.commit({"docs/de/logs.md": DE.replace("jede Nacht", "jede Stunde")})
    assert on_event(name, payload) == (True, checked)


def test_the_base_branch_does_not_pass_for_a_pull_request(site, on_event):
    site.git("switch", "main")
    with pytest.raises(jobs.InputError, match="refs/pull/7/head"):
        on_event("pull_request_target", {"pull_request": {"number": 7, "head": {"sha": "TIP"}}})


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
    site.write({"docs/en/logs.md": EN.replace("every night", "every week")})
    site.git("commit", "--all", "--no-verify", "--message=Unchecked")
    command = [sys.executable, "-m", "pre_commit", "run", "--all-files"]
    done = subprocess.run(command, cwd=site.folder, capture_output=True, text=True)
    assert (done.returncode, "every week" in done.stdout) == (1, True)
