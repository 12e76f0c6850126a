//! The workspace's own rules: no dependency between siblings, and none that is unused.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::sources::{doc_comments, examples, names};
use crate::workspace::{FACADE, Package, Workspace, files, read};

/// Names every broken rule at once.
pub(super) fn check(workspaces: &[&Workspace]) -> Result<()> {
    let mut problems = Vec::new();
    for workspace in workspaces {
        problems.extend(between_siblings(workspace));
        problems.extend(unused_in_root(workspace)?);
        for package in &workspace.packages {
            problems.extend(unused(package)?);
        }
    }
    ensure!(problems.is_empty(), "the workspace's rules are broken\n  {}", problems.join("\n  "));
    Ok(())
}

fn between_siblings(workspace: &Workspace) -> Vec<String> {
    let mut problems = Vec::new();
    for package in workspace.published().into_iter().filter(|package| package.name != FACADE) {
        for dependency in &package.dependencies {
            if workspace.packages.iter().any(|sibling| sibling.name == dependency.package) {
                problems.push(format!("{} depends on {}; only the facade may", package.name, dependency.package));
            }
        }
    }
    problems
}

fn unused_in_root(workspace: &Workspace) -> Result<Vec<String>> {
    let manifest = workspace.manifest()?;
    let table = manifest.get("workspace").and_then(|table| table.get("dependencies")?.as_table_like());
    let keys = table.into_iter().flat_map(|table| table.iter()).map(|(key, _)| key);
    let used = |key: &str| workspace.packages.iter().flat_map(|package| &package.dependencies).any(|d| d.key == key);
    Ok(keys
        .filter(|key| !used(key))
        .map(|key| format!("no package uses {key} from [workspace.dependencies]"))
        .collect())
}

/// A dependency that is there only for its features can be kept with `use name as _;`.
fn unused(package: &Package) -> Result<Vec<String>> {
    let (mut shipped, mut all) = (String::new(), String::new());
    for path in files(&package.folder)?.into_iter().filter(|path| path.extension().is_some_and(|end| end == "rs")) {
        let rust = read(&path)? + "\n";
        if path.starts_with(package.folder.join("src")) || path == package.folder.join("build.rs") {
            shipped += &rust;
        }
        all += &rust;
        all += &examples(&doc_comments(&rust));
        for included in included(&rust).map(|name| path.with_file_name(name)).filter(|path| path.is_file()) {
            let text = read(&included)? + "\n";
            all += &if included.extension().is_some_and(|end| end == "md") { examples(&text) } else { text };
        }
    }

    let mut problems = Vec::new();
    for dependency in &package.dependencies {
        let (name, key) = (&package.name, &dependency.key);
        if !names(&all, key) {
            problems
                .push(format!("{name} does not use its {}dependency {key}", if dependency.dev { "dev-" } else { "" }));
        } else if package.published && !dependency.dev && !names(&shipped, key) {
            problems.push(format!("{name} uses {key} only in tests or examples, so it should be a dev-dependency"));
        }
    }
    Ok(problems)
}

/// The quoted names of Rust and Markdown files in `rust`, as in `#[path]` and `include_str!`.
fn included(rust: &str) -> impl Iterator<Item = PathBuf> {
    rust.split('"').filter(|text| text.ends_with(".rs") || text.ends_with(".md")).map(PathBuf::from)
}
