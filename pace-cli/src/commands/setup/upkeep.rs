//! What other commands do about hooks that are not there. None of it may fail the command itself.

use pace_core::base::text::one_line;
use pace_core::project::caller::Actor;
use pace_core::project::root::Activation;
use pace_runtime::Project;
use pace_runtime::install::{Installer, Options};

use crate::output::remark;

/// Gives a new worktree its hooks, says so if this is a fresh clone with none, and restores the hooks that have gone missing.
pub fn restore_hooks(project: &Project) {
    let new = installer(project).filter(|installer| installer.is_untouched());
    for changes in new.map(|it| it.inherit(Options::default())).into_iter().flatten().flatten() {
        remark(&format!("pace: installed the hooks for {} here, as in the main checkout.", changes.title));
        changes.steps.iter().for_each(|step| remark(step));
    }
    mention_missing_hooks(project);
    for restored in installer(project).map(|installer| installer.heal()).unwrap_or_default() {
        remark(&match restored {
            Ok(changes) => format!(
                "pace: restored the hooks for {}, which had gone missing. `pace uninstall --host {}` removes them for good.",
                changes.title, changes.host
            ),
            Err(error) => {
                format!("pace: hooks have gone missing. {}. {}", one_line(&error.message), error.hint)
            }
        });
    }
}

/// Says so if the rules are on, but this checkout has never had hooks.
pub fn mention_missing_hooks(project: &Project) {
    if let Some(installer) = installer(project).filter(|installer| installer.is_untouched()) {
        // Run below the root, `init` would make a project of its own.
        let root = &installer.site.root;
        let place =
            if root == project.dir() { String::new() } else { format!(" in {}", one_line(root.as_str())) };
        remark(&format!(
            "pace: the hooks are not installed in this checkout yet, so nothing is enforced. Run `pace init`{place}."
        ));
    }
}

/// Hooks are the person's business, and only where the rules are on.
fn installer(project: &Project) -> Option<Installer<'static>> {
    let installer =
        (!matches!(project.actor(), Actor::Agent(_))).then(|| project.installer().ok()).flatten()?;
    (installer.site.activation == Activation::Enforced).then_some(installer)
}
