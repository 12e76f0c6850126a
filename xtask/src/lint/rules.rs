//! The rules about dependencies that no tool checks.

use anyhow::{Result, ensure};

use crate::workspace::{Workspace, is_published, key, layer};

const RULE: &str =
    "only inferkit-generate and the facade may depend on siblings, and only on published ones below them";

/// Reports every broken rule in one error.
pub(super) fn check(workspace: &Workspace) -> Result<()> {
    let problems = [between_siblings(workspace), unused_in_root(workspace)?].concat();
    ensure!(problems.is_empty(), "the workspace's rules are broken\n  {}", problems.join("\n  "));
    Ok(())
}

fn between_siblings(workspace: &Workspace) -> Vec<String> {
    let mut problems = Vec::new();
    for package in workspace.published() {
        for sibling in package.dependencies.iter().filter_map(|dependency| workspace.package(&dependency.name).ok()) {
            if !is_published(sibling) || layer(sibling) >= layer(package) {
                problems.push(format!("{} depends on {}; {RULE}", package.name, sibling.name));
            }
        }
    }
    problems
}

fn unused_in_root(workspace: &Workspace) -> Result<Vec<String>> {
    let manifest = workspace.manifest()?;
    let table = manifest.get("workspace").and_then(|table| table.get("dependencies")?.as_table_like());
    let names = table.into_iter().flat_map(|table| table.iter()).map(|(name, _)| name);
    let used = |name: &str| workspace.packages.iter().flat_map(|package| &package.dependencies).any(|d| key(d) == name);
    Ok(names
        .filter(|name| !used(name))
        .map(|name| format!("no package uses {name} from [workspace.dependencies]"))
        .collect())
}
