//! Making the `.crate` files, and checking what they hold.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Package;
use tempfile::TempDir;
use toml_edit::DocumentMut;
use xshell::{Shell, cmd};

use crate::workspace::{Workspace, files, selection};

/// Every published package, unpacked in a temporary folder.
pub(crate) struct Packages(TempDir);

impl Packages {
    /// Packages the files as they are now, committed or not. With `build`, cargo also compiles each package.
    pub(crate) fn new(workspace: &Workspace, build: bool) -> Result<Self> {
        // Use a fresh target folder. In an old one, cargo would compile the facade against stale copies of its crates.
        let (sh, packages) = (&workspace.sh, Self(TempDir::new()?));
        let (published, verify) = (selection(&workspace.published()), (!build).then_some("--no-verify"));
        cmd!(sh, "cargo package --locked --allow-dirty --all-features {published...} {verify...}")
            .env("CARGO_TARGET_DIR", packages.0.path().join("target"))
            .run()
            .context("could not package the crates (that needs Cargo 1.90 or later)")?;

        let mut problems = Vec::new();
        for package in workspace.published() {
            let in_folder = sh.push_dir(packages.0.path());
            let archive = format!("target/package/{}-{}.crate", package.name, package.version);
            cmd!(sh, "tar -xzf {archive}").quiet().run()?;
            drop(in_folder);
            let found = problems_in(sh, &packages.folder(package))?;
            problems.extend(found.iter().map(|problem| format!("{} {problem}", package.name)));
        }
        ensure!(problems.is_empty(), "the packages are not ready to publish\n  {}", problems.join("\n  "));
        Ok(packages)
    }

    pub(crate) fn folder(&self, package: &Package) -> PathBuf {
        self.0.path().join(format!("{}-{}", package.name, package.version))
    }
}

fn problems_in(sh: &Shell, folder: &Path) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    let manifest: DocumentMut = sh.read_file(folder.join("Cargo.toml"))?.parse()?;
    let field = |path: &[&str]| path.iter().try_fold(&manifest["package"], |table, key| table.get(key));

    if sh.read_file(folder.join("README.md")).unwrap_or_default().trim().is_empty() {
        problems.push("has no README.md".to_owned());
    }
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        // Where git has no symbolic links, the file exists but holds only the link's path.
        if sh.read_file(folder.join(licence)).ok() != Some(sh.read_file(licence)?) {
            problems.push(format!("has no copy of {licence}; it should be a symbolic link to the workspace's"));
        }
    }
    for key in ["description", "license"].into_iter().filter(|key| field(&[key]).is_none()) {
        problems.push(format!("has no `{key}`"));
    }
    let keywords = field(&["keywords"]).and_then(|keywords| keywords.as_array()).map_or(0, |keywords| keywords.len());
    if !(1..=5).contains(&keywords) {
        problems.push(format!("has {keywords} keywords, and needs 1 to 5"));
    }
    let documents_all = field(&["metadata", "docs", "rs", "all-features"]).and_then(|all| all.as_bool()) == Some(true);
    if manifest.contains_key("features") && !documents_all {
        problems.push("has no `all-features = true` in [package.metadata.docs.rs]".to_owned());
    }

    let recordings = files(sh, Path::new("benches/data"))?.into_iter().map(|path| sh.read_binary_file(path));
    let recordings = recordings.collect::<Result<Vec<_>, _>>()?;
    for path in files(sh, folder)? {
        let bytes = sh.read_binary_file(&path)?;
        if recordings.contains(&bytes) || str::from_utf8(&bytes).is_err() {
            problems.push(format!("holds {}, which is recorded or binary data", path.strip_prefix(folder)?.display()));
        }
    }
    Ok(problems)
}
