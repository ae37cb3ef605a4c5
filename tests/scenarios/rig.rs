//! A throw-away home and project, and ways to run `pace` in them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const PACE: &str = env!("CARGO_BIN_EXE_pace");

/// The check of [`Rig::project`], which passes once `src/app.txt` says "good".
pub const CHECK: &str = "grep -q good src/app.txt";

pub struct Rig {
    _dir: tempfile::TempDir,
    pub home: PathBuf,
    pub root: PathBuf,
    /// Variables for every process, on top of a bare environment.
    pub env: BTreeMap<String, String>,
}

/// A finished process.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {self:#?}"))
    }
}

impl Rig {
    /// An empty directory.
    pub fn empty() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let base = dir.path().canonicalize().unwrap();
        let (home, root) = (base.join("home"), base.join("project"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        fs::write(
            home.join(".gitconfig"),
            "[user]\nname = dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n",
        )
        .unwrap();
        Self { _dir: dir, home, root, env: BTreeMap::new() }
    }

    /// A git repository with pace on, [`CHECK`] as its check, and everything committed.
    pub fn project() -> Self {
        let rig = Self::empty();
        rig.write("src/app.txt", "bad\n");
        rig.write(".gitignore", "build/\nnode_modules/\n.claude/worktrees/\n");
        rig.sh("git init -q").ok();
        rig.pace(&format!("init --verify '{CHECK}'")).ok();
        rig.commit();
        rig
    }

    /// [`project`](Self::project), with an approved plan of the phases "One" and "Two".
    pub fn planned() -> Self {
        let rig = Self::project();
        rig.pace("new Feature --goal 'Make it good.' --phase One --phase Two").ok();
        rig.person("approve --yes").ok();
        rig
    }

    /// A git repository that holds `sample`: a directory in one file, with a line `==> path <==` before each file.
    pub fn holding(sample: &str) -> Self {
        let rig = Self::empty();
        // An attestation is of exact bytes, whatever line endings a checkout gave the sample.
        for file in sample.replace('\r', "").split("==> ").skip(1) {
            let (path, content) = file.split_once(" <==\n").unwrap();
            rig.write(path, content);
        }
        rig.sh("git init -q").ok();
        rig.commit();
        rig
    }

    /// `program` with a bare environment, in the project.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let path =
            format!("{}:{}", Path::new(PACE).parent().unwrap().display(), std::env::var("PATH").unwrap());
        command
            .current_dir(&self.root)
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", path)
            .env("TZ", "UTC");
        command.envs(&self.env).stdin(Stdio::null());
        command
    }

    /// `pace` with these arguments, split as a shell would.
    pub fn pace_command(&self, arguments: &str) -> Command {
        let mut command = self.command(PACE);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// Runs `pace` as a script does: no terminal, no session.
    pub fn pace(&self, arguments: &str) -> Ran {
        run(&mut self.pace_command(arguments))
    }

    /// Runs `pace` as a person does, at a terminal.
    pub fn person(&self, arguments: &str) -> Ran {
        run(self.pace_command(arguments).stdin(terminal()))
    }

    pub fn sh(&self, script: &str) -> Ran {
        run(self.command("sh").args(["-c", script]))
    }

    /// Gives `pace hook` one payload.
    pub fn hook(&self, payload: &[u8]) -> Ran {
        feed(&mut self.pace_command("hook"), payload)
    }

    pub fn commit(&self) {
        self.sh("git add -A && git commit -qm work --allow-empty").ok();
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Changes a file as a person's editor would.
    #[track_caller]
    pub fn replace(&self, path: impl AsRef<Path>, old: &str, new: &str) {
        let text = self.read(&path);
        assert!(text.contains(old), "no {old:?} in {text}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// The path from the root of a file of the current plan.
    #[track_caller]
    pub fn plan_file(&self, name: &str) -> String {
        let dir = PathBuf::from(self.pace("resolve-plan-dir").ok().stdout.trim());
        dir.strip_prefix(&self.root).unwrap().join(name).display().to_string()
    }

    /// The path from the root of the current plan.
    #[track_caller]
    pub fn plan(&self) -> String {
        self.plan_file("task_plan.md")
    }

    /// The exit code of `pace check-complete`.
    pub fn verdict(&self) -> i32 {
        self.pace("check-complete").code
    }

    /// Makes the last activity of every fix and claim this many minutes old.
    pub fn age_leases(&self, minutes: i64) {
        let mut board: Value = serde_json::from_str(&self.read(".pace/local/board.json")).unwrap();
        let then = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes);
        for list in ["fixes", "claims"] {
            for work in board[list].as_array_mut().unwrap() {
                work["lease"]["renewed"] = then.to_string().into();
            }
        }
        self.write(".pace/local/board.json", board.to_string());
    }

    /// Every file outside `.git`, with its bytes.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut dirs) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(dir) = dirs.pop() {
            for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
                match path.is_dir() {
                    true => dirs.extend((!path.ends_with(".git")).then_some(path)),
                    false => drop(files.insert(path.clone(), fs::read(path).unwrap_or_default())),
                }
            }
        }
        files
    }

    /// `text` without what differs from run to run, for snapshots.
    pub fn steady(&self, text: &str) -> String {
        let today = jiff::Timestamp::now().strftime("%F").to_string();
        let text = text.replace(self.root.to_str().unwrap(), "ROOT").replace(&today, "DATE");
        let mut parts = text.split("DATET");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| format!("{text}TIME{}", &part["00:00:00Z".len()..]))
    }
}

/// Standard input that is a terminal.
pub fn terminal() -> File {
    File::options().read(true).write(true).open("/dev/ptmx").unwrap()
}

pub fn run(command: &mut Command) -> Ran {
    finished(command.output().unwrap())
}

pub fn feed(command: &mut Command, input: &[u8]) -> Ran {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    finished(child.wait_with_output().unwrap())
}

pub fn finished(output: std::process::Output) -> Ran {
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
}
