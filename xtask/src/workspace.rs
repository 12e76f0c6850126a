//! The workspace's packages, as `cargo metadata` describes them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use toml_edit::DocumentMut;

use crate::command::Run;

/// The one published crate that depends on the others.
pub(crate) const FACADE: &str = "inferkit";

pub(crate) struct Workspace {
    pub(crate) root: PathBuf,
    pub(crate) target: PathBuf,
    pub(crate) packages: Vec<Package>,
}

pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) rust_version: String,
    pub(crate) folder: PathBuf,
    pub(crate) published: bool,
    /// Every feature but `default`.
    pub(crate) features: Vec<String>,
    pub(crate) dependencies: Vec<Dependency>,
}

pub(crate) struct Dependency {
    /// The key in the manifest, which is the package's name unless it is renamed.
    pub(crate) key: String,
    pub(crate) package: String,
    pub(crate) dev: bool,
    /// The version requirement, such as `^1.2`.
    pub(crate) requirement: String,
    pub(crate) default_features: bool,
    pub(crate) features: Vec<String>,
}

impl Workspace {
    /// The workspace that holds `folder`.
    pub(crate) fn at(folder: &Path) -> Result<Self> {
        let json =
            Command::new("cargo").args(["metadata", "--no-deps", "--format-version=1"]).current_dir(folder).read()?;
        let json: Value = serde_json::from_str(&json)?;
        Ok(Self {
            root: text(&json["workspace_root"]).into(),
            target: text(&json["target_directory"]).into(),
            packages: items(&json["packages"]).map(Package::new).collect(),
        })
    }

    /// The published packages, with the facade last. Since no other depends on one, that is dependency order.
    pub(crate) fn published(&self) -> Vec<&Package> {
        let mut published: Vec<&Package> = self.packages.iter().filter(|package| package.published).collect();
        published.sort_by_key(|package| (package.name == FACADE, &package.name));
        published
    }

    pub(crate) fn package(&self, name: &str) -> Result<&Package> {
        let found = self.packages.iter().find(|package| package.name == name);
        found.with_context(|| format!("the workspace has no package named {name:?}"))
    }

    /// The root manifest.
    pub(crate) fn manifest(&self) -> Result<DocumentMut> {
        Ok(read(&self.root.join("Cargo.toml"))?.parse()?)
    }

    /// Cargo at the workspace's root, with `words` split at spaces as its first arguments.
    pub(crate) fn cargo(&self, words: &str) -> Command {
        self.command("cargo", words)
    }

    /// Git at the workspace's root, with `words` split at spaces as its first arguments.
    pub(crate) fn git(&self, words: &str) -> Command {
        self.command("git", words)
    }

    fn command(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new(program);
        command.args(words.split_whitespace()).current_dir(&self.root);
        command
    }
}

impl Package {
    fn new(json: &Value) -> Self {
        let features = json["features"].as_object().into_iter().flat_map(|features| features.keys());
        Self {
            name: text(&json["name"]),
            version: text(&json["version"]),
            rust_version: text(&json["rust_version"]),
            folder: Path::new(&text(&json["manifest_path"])).parent().map(Path::to_owned).unwrap_or_default(),
            published: !json["publish"].as_array().is_some_and(Vec::is_empty),
            features: features.filter(|feature| *feature != "default").cloned().collect(),
            dependencies: items(&json["dependencies"]).map(Dependency::new).collect(),
        }
    }
}

impl Dependency {
    fn new(json: &Value) -> Self {
        Self {
            key: text(if json["rename"].is_null() { &json["name"] } else { &json["rename"] }),
            package: text(&json["name"]),
            dev: json["kind"] == "dev",
            requirement: text(&json["req"]),
            default_features: json["uses_default_features"] == true,
            features: items(&json["features"]).map(text).collect(),
        }
    }
}

/// A text file's contents. A failure names the file.
pub(crate) fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("could not read {}", path.display()))
}

/// Writes a text file. A failure names the file.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("could not write {}", path.display()))
}

/// Every file below `folder`, in order, outside build folders.
pub(crate) fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("could not list {}", folder.display()))? {
        let path = entry?.path();
        if !path.is_dir() {
            found.push(path);
        } else if !path.ends_with("target") {
            found.extend(files(&path)?);
        }
    }
    found.sort();
    Ok(found)
}

fn text(json: &Value) -> String {
    json.as_str().unwrap_or_default().to_owned()
}

fn items(json: &Value) -> impl Iterator<Item = &Value> {
    json.as_array().into_iter().flatten()
}
