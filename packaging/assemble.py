"""Makes a release's archives, npm packages, install script and checksums from programs that are already built.

python packaging/assemble.py --repository URL --out dist linux-x86_64=path/to/pace macos-aarch64=...
"""

import argparse
import hashlib
import io
import json
import tarfile
from pathlib import Path

import tomllib

HERE = Path(__file__).resolve().parent
PROJECT = tomllib.loads((HERE.parent / "pyproject.toml").read_text("utf-8"))["project"]
VERSION = tomllib.loads((HERE.parent / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]["version"]
NPM_NAME = "pace-cli"
# Each platform, and Node.js's names for its system and processor.
PLATFORMS = {
    "linux-x86_64": ("linux", "x64"),
    "linux-aarch64": ("linux", "arm64"),
    "macos-x86_64": ("darwin", "x64"),
    "macos-aarch64": ("darwin", "arm64"),
    "windows-x86_64": ("win32", "x64"),
}
# npm's own fixed time for the files in a package.
FILE_TIME = 499162500

Files = dict[str, bytes]


def pack(archive: Path, folder: str, files: Files) -> None:
    """Writes `files` and the licence into `folder` of a compressed tar file."""
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
        for name, content in (files | {"LICENSE": (HERE.parent / "LICENSE").read_bytes()}).items():
            entry = tarfile.TarInfo(f"{folder}/{name}")
            entry.size, entry.mtime = len(content), FILE_TIME
            entry.mode = 0o755 if Path(name).stem == "pace" else 0o644
            tar.addfile(entry, io.BytesIO(content))


def pack_for_npm(out: Path, repository: str, name: str, files: Files, fields: dict[str, object]) -> None:
    manifest = {"name": name, "version": VERSION, "description": PROJECT["description"], "license": PROJECT["license"]}
    manifest |= {"repository": {"type": "git", "url": f"git+{repository}.git"}} | fields
    files = files | {"package.json": json.dumps(manifest, indent=2).encode()}
    pack(out / "npm" / f"{name}-{VERSION}.tgz", "package", files)


def assemble(out: Path, repository: str, programs: dict[str, Path]) -> None:
    natives = {}
    for platform, path in programs.items():
        system, processor = PLATFORMS[platform]
        program = {"pace.exe" if system == "win32" else "pace": path.read_bytes()}
        pack(out / f"pace-{platform}.tar.gz", f"pace-{platform}", program)
        name = f"{NPM_NAME}-{system}-{processor}"
        pack_for_npm(out, repository, name, program, {"os": [system], "cpu": [processor], "preferUnplugged": True})
        natives[name] = VERSION

    files = {name: (HERE / "npm" / name).read_bytes() for name in ("bin/pace.exe", "link.js")}
    files["README.md"] = (HERE.parent / "README.md").read_bytes()
    fields = {"bin": {"pace": "bin/pace.exe"}, "scripts": {"postinstall": "node link.js"}}
    pack_for_npm(out, repository, NPM_NAME, files, {**fields, "optionalDependencies": natives})

    script = (HERE / "install.sh").read_text("utf-8")
    for variable, default in (("PACE_RELEASES", f"{repository}/releases"), ("PACE_VERSION", VERSION)):
        script = script.replace(f"${{{variable}:-}}", f"${{{variable}:-{default}}}")
    (out / "install.sh").write_bytes(script.encode())

    listed = sorted(file for file in out.iterdir() if file.is_file() and file.name != "SHA256SUMS")
    sums = "".join(f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in listed)
    (out / "SHA256SUMS").write_bytes(sums.encode())


def built_program(argument: str) -> tuple[str, Path]:
    platform, _, path = argument.partition("=")
    if platform not in PLATFORMS or not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"{argument} is not one of {', '.join(PLATFORMS)}, then = and a file")
    return platform, Path(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repository", required=True, help="the repository's address on the web")
    parser.add_argument("--out", required=True, type=Path, help="where it all goes; files already there are summed too")
    parser.add_argument("programs", nargs="+", type=built_program, metavar="PLATFORM=PROGRAM")
    options = parser.parse_args()
    assemble(options.out, options.repository, dict(options.programs))
