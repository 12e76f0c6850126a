//! The workspace's packages, as `cargo metadata` describes them, and a shell at its root.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::{Dependency, MetadataCommand, Package};
use toml_edit::DocumentMut;
use xshell::{Shell, cmd};

pub(crate) const FACADE: &str = "inferkit";

/// The published crates that may depend on others, from the lowest to the highest.
const UPPER_LAYERS: [&str; 2] = ["inferkit-generate", FACADE];

pub(crate) struct Workspace {
    /// Its folder is the workspace's root.
    pub(crate) sh: Shell,
    pub(crate) target: PathBuf,
    pub(crate) packages: Vec<Package>,
}

impl Workspace {
    /// The workspace that holds `folder`.
    pub(crate) fn at(folder: &Path) -> Result<Self> {
        let sh = Shell::new()?;
        sh.change_dir(folder);
        let metadata = MetadataCommand::parse(cmd!(sh, "cargo metadata --no-deps --format-version=1").read()?)?;
        sh.change_dir(metadata.workspace_root);
        Ok(Self { sh, target: metadata.target_directory.into(), packages: metadata.packages })
    }

    /// The published packages, lowest layer first. `lint` makes sure that this is dependency order.
    pub(crate) fn published(&self) -> Vec<&Package> {
        let mut published: Vec<&Package> = self.packages.iter().filter(|package| is_published(package)).collect();
        published.sort_by_key(|package| (layer(package), package.name.as_str()));
        published
    }

    pub(crate) fn package(&self, name: &str) -> Result<&Package> {
        let found = self.packages.iter().find(|package| package.name == name);
        found.with_context(|| format!("the workspace has no package named {name:?}"))
    }

    /// The root manifest.
    pub(crate) fn manifest(&self) -> Result<DocumentMut> {
        Ok(self.sh.read_file("Cargo.toml")?.parse()?)
    }

    /// Fails unless `tool`, such as `node` or `cargo deny`, answers `--version`. `remedy` says how to get it.
    pub(crate) fn require(&self, tool: &str, remedy: &str) -> Result<()> {
        let mut words = tool.split(' ');
        let version = self.sh.cmd(words.next().unwrap_or(tool)).args(words).arg("--version");
        version.output().ok().map(drop).with_context(|| format!("`{tool}` is missing: {remedy}"))
    }
}

/// A published crate may depend only on those of a lower layer, so one of layer 0 depends on none.
pub(crate) fn layer(package: &Package) -> usize {
    UPPER_LAYERS.iter().position(|name| package.name == *name).map_or(0, |index| index + 1)
}

/// Cargo's arguments that select `packages`.
pub(crate) fn selection<'a>(packages: &[&'a Package]) -> Vec<&'a str> {
    packages.iter().flat_map(|package| ["--package", package.name.as_str()]).collect()
}

pub(crate) fn is_published(package: &Package) -> bool {
    package.publish.as_ref().is_none_or(|registries| !registries.is_empty())
}

/// The folder that holds the package's manifest.
pub(crate) fn folder(package: &Package) -> PathBuf {
    package.manifest_path.with_file_name("").into()
}

/// The package's features, except `default`.
pub(crate) fn features(package: &Package) -> impl Iterator<Item = &str> {
    package.features.keys().map(String::as_str).filter(|feature| *feature != "default")
}

/// The dependency's key in the manifest: its package's name, unless it is renamed.
pub(crate) fn key(dependency: &Dependency) -> &str {
    dependency.rename.as_ref().unwrap_or(&dependency.name)
}

/// Every file below `folder`.
pub(crate) fn files(sh: &Shell, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in sh.read_dir(folder)? {
        found.extend(if path.is_dir() { files(sh, &path)? } else { vec![path] });
    }
    Ok(found)
}
