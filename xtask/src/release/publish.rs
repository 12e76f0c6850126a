//! Uploading the crates that the registry does not have yet.

use anyhow::Result;
use semver::Version;
use xshell::cmd;

use crate::workspace::Workspace;

/// Stops at the registry's first refusal. Cargo has printed the reason by then.
pub(super) fn run(workspace: &Workspace, version: &Version, dry_run: bool) -> Result<()> {
    let (sh, version) = (&workspace.sh, version.to_string());
    for name in workspace.published().into_iter().map(|package| package.name.as_str()) {
        // Without `--registry`, cargo would answer with the workspace's own member. If the registry has the crate but
        // does not answer, no harm is done: it refuses a second upload.
        if cmd!(sh, "cargo info --registry crates-io {name}@{version}").output().is_ok() {
            eprintln!("{name} {version} is already published");
        } else if dry_run {
            eprintln!("{name} {version} would be published");
        } else {
            // Cargo waits until the index lists the crate, so the next one can depend on it.
            cmd!(sh, "cargo publish --locked --registry crates-io --package {name}").run()?;
        }
    }
    Ok(())
}
