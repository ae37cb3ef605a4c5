//! What a repository says about its files beyond the tree itself: its settings and its index.

use std::sync::OnceLock;

use gix_glob::Pattern;
use pace_core::project::tree::FileMode;
use pace_core::{Error, Result};

use super::attributes::{Conversion, Macros};
use super::index::{self, Index};
use super::settings::Settings;
use crate::git::{Checkout, read_bytes};

/// The repository that some files belong to, or the lack of one.
#[derive(Default)]
pub struct Repository {
    /// The length of its top's path in the walk, with the final `/`.
    pub prefix: usize,
    checkout: Option<Checkout>,
    settings: Settings,
    ignores_case: bool,
    attributes: OnceLock<Attributes>,
    index: OnceLock<Option<Index>>,
}

/// The attributes from outside the tree.
#[derive(Default)]
pub struct Attributes {
    pub macros: Macros,
    /// The repository's own, which outrank every `.gitattributes`.
    pub strongest: Vec<(Pattern, Conversion)>,
    /// The user's.
    pub weakest: Vec<(Pattern, Conversion)>,
}

impl Repository {
    pub fn open(checkout: Checkout, prefix: usize) -> Self {
        let settings = Settings::of(&checkout);
        let ignores_case = settings.flag("core.ignorecase") == Some(true);
        Self { prefix, settings, ignores_case, checkout: Some(checkout), ..Self::default() }
    }

    pub fn checkout(&self) -> Option<&Checkout> {
        self.checkout.as_ref()
    }

    /// Whether its objects are named by SHA-256, not SHA-1.
    pub fn has_long_ids(&self) -> bool {
        self.settings.value("extensions.objectformat") == Some("sha256")
    }

    /// Whether names that differ in letter case are the same name.
    pub fn ignores_case(&self) -> bool {
        self.ignores_case
    }

    /// The sort of file that git would store, given the sort on disk and that in the index.
    pub fn mode(&self, on_disk: FileMode, tracked: impl FnOnce() -> Option<FileMode>) -> FileMode {
        let trusts = |setting| self.settings.flag(setting).unwrap_or(cfg!(unix));
        let (bits, links) = (trusts("core.filemode"), trusts("core.symlinks"));
        if on_disk == FileMode::Link || bits && links {
            return on_disk;
        }
        match tracked() {
            Some(FileMode::Link) if !links => FileMode::Link,
            _ if bits => on_disk,
            Some(FileMode::Executable) => FileMode::Executable,
            _ => FileMode::Plain,
        }
    }

    /// The attributes that hold in the whole repository, read at the first need.
    pub fn attributes(&self) -> &Attributes {
        self.attributes.get_or_init(|| {
            let Some(checkout) = &self.checkout else { return Attributes::default() };
            let user =
                self.settings.file("core.attributesfile", "attributes").map(read_bytes).unwrap_or_default();
            let [top, own] =
                [checkout.top.join(".gitattributes"), checkout.common_dir.join("info/attributes")]
                    .map(read_bytes);
            let macros = Macros::of(&[&user, &top, &own]);
            Attributes { strongest: macros.rules(&own), weakest: macros.rules(&user), macros }
        })
    }

    /// The tracked files, read at the first need.
    pub fn index(&self) -> Result<&Index> {
        let id_bytes = if self.has_long_ids() { 32 } else { 20 };
        let read =
            || self.checkout.as_ref().map_or(Some(Index::default()), |it| Index::read(&it.git_dir, id_bytes));
        self.index.get_or_init(read).as_ref().ok_or_else(|| {
            let dir = self.checkout.as_ref().map_or("", |checkout| checkout.git_dir.as_str());
            Error::invalid(
                format!("git's index in {dir} cannot be read"),
                "Run `git status` there to see why.",
            )
        })
    }

    /// Whether a quick look shows that nothing at or under `path` is tracked.
    pub fn surely_lacks(&self, path: &[u8]) -> bool {
        self.checkout
            .as_ref()
            .is_none_or(|it| index::lacks(&it.git_dir, &path[self.prefix..]).unwrap_or(false))
    }

    /// The user's ignore rules, then the repository's own. What they hide is never committed, so a clone lacks it.
    pub fn excludes(&self) -> Vec<Vec<u8>> {
        let Some(checkout) = &self.checkout else { return Vec::new() };
        let user = self.settings.file("core.excludesfile", "ignore");
        user.into_iter().chain([checkout.common_dir.join("info/exclude").into()]).map(read_bytes).collect()
    }

    /// Whether git converts the line endings of files with no attribute; `None` with no repository.
    pub fn autocrlf(&self) -> Option<bool> {
        self.checkout.as_ref().map(|_| self.settings.flag("core.autocrlf") == Some(true))
    }
}
