//! `cargo xtask api`: checks with cargo-semver-checks that the version allows the API's changes since the last release.

use anyhow::{Context, Result};
use cargo_metadata::Package;
use semver::Version;
use xshell::cmd;

use crate::version;
use crate::workspace::{Workspace, folder, selection};

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let Some(tag) = last_release(workspace)?.as_ref().map(version::tag) else {
        eprintln!("api passed: this commit's history has no version tag, so there is no API to compare with");
        return Ok(());
    };
    require_tool(workspace)?;
    let sh = &workspace.sh;
    // A crate that is new since that release has no API to break.
    let was_released = |package: &&Package| {
        let folder = folder(package);
        cmd!(sh, "git -C {folder} cat-file -e {tag}:./Cargo.toml").output().is_ok()
    };
    let packages = selection(&Vec::from_iter(workspace.published().into_iter().filter(was_released)));
    cmd!(sh, "cargo semver-checks --all-features --baseline-rev {tag} {packages...}")
        .run()
        .with_context(|| format!("the API check against {tag} failed"))?;
    eprintln!("api passed");
    Ok(())
}

pub(crate) fn require_tool(workspace: &Workspace) -> Result<()> {
    workspace.require("cargo semver-checks", "run `cargo install --locked cargo-semver-checks`")
}

/// The highest version that has a tag in this commit's history.
pub(crate) fn last_release(workspace: &Workspace) -> Result<Option<Version>> {
    let tags = cmd!(workspace.sh, "git tag --merged HEAD").read()?;
    Ok(tags.lines().filter_map(|tag| version::parse(tag.strip_prefix('v')?)).max())
}
