//! What each crate costs to depend on.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use tempfile::TempDir;
use xshell::cmd;

use super::machine;
use super::page::Block;
use crate::workspace::{FACADE, Workspace, features};

/// Cargo's names for the dependencies that end up in a program, and for all that are compiled.
const LINKED: &str = "normal,no-proc-macro";
const COMPILED: &str = "normal,build";

pub(super) fn run(workspace: &Workspace) -> Result<Vec<Block>> {
    let mut text = "| | Crates linked | Crates compiled | Clean build | Other features also link |\n".to_owned();
    text += "|---|--:|--:|--:|---|\n";
    for package in workspace.published() {
        let name = package.name.as_str();
        let tree = |edges: &str, flags: &[&str]| -> Result<BTreeSet<String>> {
            let tree =
                cmd!(workspace.sh, "cargo tree --locked --prefix none --edges {edges} --package {name} {flags...}");
            let tree = tree.read()?;
            Ok(tree.lines().skip(1).map(|line| line.trim_end_matches(" (*)").to_owned()).collect())
        };
        let (linked, compiled) = (tree(LINKED, &[])?, tree(COMPILED, &[])?);
        let mut optional = Vec::new();
        for feature in features(package) {
            let with = tree(LINKED, &["--features", feature])?;
            let added: Vec<&str> = with.difference(&linked).filter_map(|line| line.split(' ').next()).collect();
            if !added.is_empty() {
                optional.push(format!("`{feature}`: {}", added.join(", ")));
            }
        }

        // The facade has next to no code of its own, and timing it would build every crate again.
        let time = if name == FACADE { String::new() } else { build_time(workspace, name)? };
        text += &format!("| {name} | {} | {} | {time} | {} |\n", linked.len(), compiled.len(), optional.join("; "));
    }
    Ok(vec![Block::Manual("footprint", text + &machine::footer(workspace)?)])
}

fn build_time(workspace: &Workspace, package: &str) -> Result<String> {
    let (target, start) = (TempDir::new()?, Instant::now());
    let build = cmd!(workspace.sh, "cargo build --quiet --locked --release --package {package}");
    build.env("CARGO_TARGET_DIR", target.path()).run()?;
    Ok(format!("{:.1} s", start.elapsed().as_secs_f64()))
}
