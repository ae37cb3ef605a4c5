//! A temporary directory that tests shape with shell commands.

use std::process::Command;

use camino::Utf8PathBuf;

pub struct Scratch {
    /// The directory `p` in it, which leaves room for clones and caches beside it.
    pub root: Utf8PathBuf,
    _dir: tempfile::TempDir,
}

impl Scratch {
    #[track_caller]
    pub fn new(script: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = Utf8PathBuf::try_from(dir.path().canonicalize().unwrap().join("p")).unwrap();
        std::fs::create_dir(&root).unwrap();
        let scratch = Self { root, _dir: dir };
        scratch.sh(script);
        scratch
    }

    /// Runs `script`, in which `commit` commits everything, and gives its output.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let output = Command::new("sh")
            .args(["-ec", &format!("commit() {{ git add -A; git commit -qm x --allow-empty; }}\n{script}")])
            .current_dir(&self.root)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_AUTHOR_NAME", "t"), ("GIT_COMMITTER_NAME", "t")])
            .env("EMAIL", "t@example.test")
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    pub fn beside(&self, name: &str) -> Utf8PathBuf {
        self.root.with_file_name(name)
    }
}
