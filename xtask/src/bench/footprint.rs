//! What each crate costs to depend on.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use tempfile::TempDir;

use crate::command::Run;
use crate::workspace::Workspace;

pub(super) fn table(workspace: &Workspace) -> Result<String> {
    let mut text = "| | Crates linked | Crates compiled | Cold build |\n|---|--:|--:|--:|\n".to_owned();
    for name in workspace.published().into_iter().map(|package| &package.name) {
        let count = |edges: &str| -> Result<usize> {
            let tree =
                workspace.cargo(&format!("tree --locked --prefix none --edges {edges} --package {name}")).read()?;
            Ok(tree.lines().skip(1).map(|line| line.trim_end_matches(" (*)")).collect::<BTreeSet<_>>().len())
        };
        let (linked, compiled) = (count("normal,no-proc-macro")?, count("normal,build")?);
        let (target, start) = (TempDir::new()?, Instant::now());
        let mut build = workspace.cargo(&format!("build --quiet --locked --release --package {name}"));
        build.env("CARGO_TARGET_DIR", target.path()).run()?;
        text += &format!("| {name} | {linked} | {compiled} | {:.1} s |\n", start.elapsed().as_secs_f64());
    }
    Ok(text)
}
