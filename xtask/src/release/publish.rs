//! Uploading the crates that the registry does not have yet.

use anyhow::Result;

use super::version::Version;
use crate::command::Run;
use crate::workspace::Workspace;

pub(super) fn run(workspace: &Workspace, version: Version, dry_run: bool) -> Result<()> {
    for package in workspace.published() {
        let name = &package.name;
        if is_published(workspace, name, version)? {
            eprintln!("{name} {version} is already published");
        } else if dry_run {
            eprintln!("{name} {version} would be published");
        } else {
            // Cargo waits until the index lists the crate, so the next one can depend on it.
            workspace.cargo("publish --locked --registry crates-io --package").arg(name).run()?;
        }
    }
    Ok(())
}

fn is_published(workspace: &Workspace, name: &str, version: Version) -> Result<bool> {
    // Without `--registry`, cargo would answer with the workspace's own member.
    match workspace.cargo(&format!("info --registry crates-io {name}@{version}")).read() {
        Ok(_) => Ok(true),
        Err(error) if error.to_string().contains(&format!("could not find `{name}@{version}`")) => Ok(false),
        Err(error) => Err(error),
    }
}
