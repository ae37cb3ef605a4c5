"""The steps of `action.yml`, run here as GitHub's runner would run them."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml


class Runner:
    def __init__(self, release, user):
        self.release, self.user = release, user
        self.action = yaml.safe_load((release.repository / "action.yml").read_text())
        self.temp, self.cache = user.home / "temp", user.home / "cache"
        self.summary = self.temp / "summary"

    def run(self, event=None, repository="team/pace", **inputs):
        """Gives the exit code and the log of a job that has only the Action."""
        shutil.rmtree(self.temp, ignore_errors=True)
        self.temp.mkdir()
        for name, text in {"event": json.dumps(event or {}), "path": "", "summary": ""}.items():
            (self.temp / name).write_text(text)
        self.values = {"github.base_ref": "main", "github.action_repository": repository, "runner.temp": str(self.temp)}
        for name, input in self.action["inputs"].items():
            self.values[f"inputs.{name}"] = inputs.get(name, self.expand(input["default"]))
        log = ""
        for step in self.action["runs"]["steps"]:
            tests = re.findall(r"([\w.-]+) != '(.*?)'", step.get("if", ""))
            if any(self.values.get(name, "") == value for name, value in tests):
                continue
            done = self.use_cache(step) if "uses" in step else self.shell(step)
            log += done.stdout
            if done.returncode:
                break
        return done.returncode, log

    def expand(self, text):
        return re.sub(r"\$\{\{ ([\w.-]+).*?\}\}", lambda found: self.values.get(found[1], ""), text)

    def use_cache(self, step):
        path, kept = Path(self.expand(step["with"]["path"])), self.cache / self.expand(step["with"]["key"])
        if "/save@" in step["uses"]:
            shutil.copytree(path, kept)
        elif kept.exists():
            shutil.copytree(kept, path, dirs_exist_ok=True)
            self.values[f"steps.{step['id']}.outputs.cache-hit"] = "true"
        return subprocess.CompletedProcess([], 0, "")

    def shell(self, step):
        files = {"PATH": "path", "OUTPUT": "output", "EVENT_PATH": "event", "STEP_SUMMARY": "summary"}
        (self.temp / "output").write_text("")
        env = {f"GITHUB_{name}": str(self.temp / file) for name, file in files.items()} | {
            "GITHUB_ACTION_PATH": str(self.release.repository),
            "GITHUB_SERVER_URL": self.release.server,
            "RUNNER_TEMP": str(self.temp),
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
            "PATH": ":".join([*(self.temp / "path").read_text().splitlines(), self.user.env["PATH"]]),
            **{name: self.expand(value) for name, value in step.get("env", {}).items()},
        }
        cwd = self.expand(step.get("working-directory", "."))
        done = self.user.tries(step["shell"], "-eo", "pipefail", "-c", step["run"], cwd=cwd, **env)
        for name, _, value in (line.partition("=") for line in (self.temp / "output").read_text().splitlines()):
            self.values[f"steps.{step['id']}.outputs.{name}"] = value
        return done


def commit(user, greeting, expected):
    """A project whose one test passes when `greeting` is as `expected`."""
    files = {"greeting.txt": greeting, "tests/test_greeting.sh": f"grep -qx {expected} greeting.txt"}
    for name, text in (files | {".pace/config.toml": 'verify = "sh tests/test_greeting.sh"'}).items():
        (user.project / name).parent.mkdir(exist_ok=True)
        (user.project / name).write_text(f"{text}\n")
    user.runs("git", "add", "--all")
    user.runs("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "--message", "Greet")


@pytest.fixture
def runner(release, user):
    user.runs("git", "init")
    commit(user, "hello", "hello")
    user.runs("git", "update-ref", "refs/remotes/origin/main", "HEAD")
    return Runner(release, user)


def test_the_action_downloads_pace_and_gives_the_verdict_and_the_report(runner, user):
    commit(user, "hello\nthere", "hello")
    code, log = runner.run()
    assert code == 0 and "greeting.txt" in runner.summary.read_text(), log
    commit(user, "bye", "hello")
    code, log = runner.run()
    assert code == 1 and "::error" in log and runner.summary.read_text(), log


def test_only_a_persons_label_on_these_commits_accepts_changed_tests(runner, user):
    def event(action, label="Tests-Changed", sender="User"):
        return {"action": action, "sender": {"type": sender}, "pull_request": {"labels": [{"name": label}]}}

    commit(user, "bye", "bye")
    events = [event("labeled"), event("labeled", label="bug"), event("labeled", sender="Bot"), event("synchronize")]
    results = [runner.run(event) for event in events]
    assert [code for code, _ in results] == [0, 1, 1, 1], results
    assert "add it again" in results[-1][1]


def test_a_wrong_checksum_fails_the_job_and_builds_nothing(runner):
    code, log = runner.run(sha256="0" * 64)
    assert code == 1 and "checksum" in log and not (runner.temp / "pace").exists()


def test_with_no_archive_the_action_builds_once(runner, release, user):
    # These stand in for the build. `test_source.py` runs the real one.
    user.has_script("rustup", 'echo "rustup $*"')
    user.has_script("cargo", f'echo "cargo $*"; PACE_RELEASES= PACE_INSTALL_DIR=$7/bin sh {release.folder}/install.sh')
    (first, built), (second, cached) = (runner.run(repository="fork/pace") for _ in range(2))
    assert (first, second) == (0, 0), built + cached
    assert "cargo install --locked" in built and "cargo" not in cached
