"""The archive and the npm packages, which need no Rust."""

import shutil

import pytest


def test_the_script_installs_the_archive(release, user):
    assert f"Installed pace {release.version}" in user.runs("sh", input=(release.folder / "install.sh").read_text())
    user.has_a_working_pace()


def test_the_script_installs_nothing_from_an_archive_that_has_changed(release, user):
    mirror = shutil.copytree(release.folder, user.home / f"mirror/download/v{release.version}")
    with next(mirror.glob("pace-*.tar.gz")).open("ab") as archive:
        archive.write(b"\0")
    for env in ({"PACE_RELEASES": (user.home / "mirror").as_uri()}, {"PACE_SHA256": "0" * 64}):
        done = user.tries("sh", release.folder / "install.sh", **env)
        assert done.returncode == 1 and "checksum" in done.stdout and not list(user.bin.iterdir())


def test_the_script_names_what_it_has_no_archive_for(release, user):
    done = user.tries("sh", release.folder / "install.sh", PACE_VERSION="0.0.1")
    assert done.returncode == 3 and "v0.0.1" in done.stdout
    user.has_script("uname", "case $1 in -s) echo Linux ;; *) echo riscv64 ;; esac")
    done = user.tries("sh", release.folder / "install.sh")
    assert done.returncode == 3 and "Linux on riscv64" in done.stdout and not (user.bin / "pace").exists()


def npm_install(release, user, *options, **env):
    user.has("node", "npm")
    packages = (release.folder / "npm").iterdir()
    return user.tries("npm", "install", "--offline", "--no-audit", "--no-fund", *options, *packages, **env)


@pytest.mark.parametrize("scripts", ["--ignore-scripts=false", "--ignore-scripts"])
def test_npm_leaves_the_native_program_on_the_path(release, user, scripts):
    done = npm_install(release, user, "--global", "--prefix", user.bin.parent, scripts)
    assert done.returncode == 0, done.stdout
    user.has_a_working_pace()


def test_hooks_find_a_pace_that_npx_starts(release, user):
    user.runs("sh", "-c", "echo {} > package.json")
    assert npm_install(release, user).returncode == 0
    user.runs("npm", "exec", "--offline", "--", "pace", "init", "--host", "claude")
    assert "node_modules/pace-cli" in (user.project / ".claude/settings.local.json").read_text()
    user.has_a_working_pace(user.project / "node_modules/.bin/pace")


def test_npm_installs_nothing_on_an_unknown_platform(release, user):
    pretence = user.home / "riscv.js"
    pretence.write_text(
        'if (process.argv[1].endsWith("link.js")) Object.defineProperty(process, "arch", { value: "riscv64" })'
    )
    done = npm_install(release, user, "--global", "--prefix", user.bin.parent, NODE_OPTIONS=f"--require {pretence}")
    assert done.returncode != 0 and "no program is built for" in done.stdout and not (user.bin / "pace").exists()
