//! Hooks that git ignores do not come with a new worktree, so git's own `post-checkout` hook brings them.

use camino::Utf8PathBuf;
use pace_core::Result;
use pace_core::base::text::shell_word;
use pace_core::project::root::ProjectRoot;

use super::part::Part;
use super::{Action, Changes, FileChange, Installer, Options, Scope, program};
use crate::git::Checkout;
use crate::hosts;
use crate::sys::files;

const GIT_HOOK: &str = "hooks/post-checkout";

impl Installer<'_> {
    /// In a linked worktree, installs for each host that has hooks in the main checkout and none here.
    pub fn inherit(&self, options: Options) -> Vec<Result<Changes>> {
        let Some(root) = self.site.main_checkout.clone() else { return Vec::new() };
        let site = ProjectRoot { root, main_checkout: None, ..self.site };
        let main = Installer { site, home: self.home.clone(), program: self.program.clone(), env: self.env };
        let lacks = |name: &&str| hosts::named(name).is_ok_and(|host| self.hooked_at(host).next().is_none());
        let wanted = main.hosts_installed(Scope::Personal).into_iter().filter(lacks);
        wanted.map(|name| self.install(name, options)).collect()
    }

    /// pace's part of git's hook, unless that is a link, no shell script, or one that Git LFS wants to itself.
    pub(super) fn worktree_hook(&self) -> Option<(Utf8PathBuf, Part)> {
        let checkout = Checkout::containing(&self.site.root).filter(|checkout| !checkout.is_linked())?;
        let path = checkout.common_dir.join(GIT_HOOK);
        let text = files::read_text(&path).ok()?.unwrap_or_default().content;
        let is_shell = text.lines().next().is_none_or(|first| {
            first.starts_with("#!")
                && first.split(['/', ' ']).any(|word| ["sh", "bash", "dash"].contains(&word))
        });
        let is_linked = path.is_symlink() || path.parent()?.is_symlink();
        if !is_shell || is_linked || text.contains("git lfs") {
            return None;
        }
        // A repository may hold several projects, each with lines of its own.
        let below = self.site.root.strip_prefix(&checkout.top).ok()?;
        let dir = ["."].into_iter().chain(below).collect::<Vec<_>>().join("/");
        let dir = shell_word(&dir);
        let pace = if self.is_always_on_path() { "pace".into() } else { program::word(&self.program) };
        // For a new worktree, the commit that git comes from is all zeros.
        let body = format!(
            "# Gives a new worktree the hooks for agents that this checkout has.\n\
             case $1 in *[!0]*) ;; *) {pace} -C {dir} init --inherit >/dev/null 2>&1 || true ;; esac\n"
        );
        let markers = ["begin", "end"].map(|edge| format!("# pace: {edge} {dir}"));
        (!dir.contains('\n')).then_some((path, Part::Script { markers, body }))
    }
}

/// Lets git run its hook, if `change` has just made it.
pub(super) fn make_runnable(change: &FileChange) -> Result<()> {
    if change.action == Action::Create && change.path.ends_with(GIT_HOOK) {
        #[cfg(unix)]
        std::fs::set_permissions(&change.path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .map_err(files::failed("write", &change.path))?;
    }
    Ok(())
}
