//! `cargo xtask release`: from a clean tree to a tagged commit, and on to the registry if asked.
//!
//! The new version is tried out in a temporary clone. The checkout is touched only after every check has passed.

mod changelog;
mod publish;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use semver::Version;
use tempfile::TempDir;
use xshell::cmd;

use crate::packages::Packages;
use crate::version::{self, Bump, tag};
use crate::workspace::Workspace;
use crate::{api, lint};

/// The files that a release changes.
const CHANGED: [&str; 3] = ["Cargo.toml", "Cargo.lock", "CHANGELOG.md"];

pub(crate) fn run(workspace: &Workspace, args: &[&str]) -> Result<()> {
    let (dry_run, publish) = (args.contains(&"--dry-run"), args.contains(&"--publish"));
    let rest: Vec<&str> = args.iter().copied().filter(|arg| !matches!(*arg, "--dry-run" | "--publish")).collect();
    let [bump] = rest[..] else {
        bail!("found {:?}; expected <major|minor|patch|X.Y.Z> [--dry-run] [--publish]", args.join(" "));
    };
    let bump: Bump = bump.parse()?;

    let head = clean_head(workspace)?;
    let current = version::of(&workspace.manifest()?)?;
    let version = if is_released(workspace, &bump, &current)? {
        ensure!(publish, "this commit is already released as {}; add --publish to publish it", tag(&current));
        current
    } else {
        let next = bump.apply(&current)?;
        release(workspace, &head, &current, &next, dry_run)?;
        next
    };

    if publish {
        publish::run(workspace, &version, dry_run).with_context(|| {
            format!("publishing stopped; to upload the rest, run `cargo xtask release {version} --publish` again")
        })?;
    }
    if dry_run {
        eprintln!("dry run of {version} passed; nothing was changed");
    } else {
        eprintln!("released {version}; push it with `git push --follow-tags`");
    }
    Ok(())
}

/// The commit that is checked out. It is an error if the tree has changes.
fn clean_head(workspace: &Workspace) -> Result<String> {
    let changes = cmd!(workspace.sh, "git status --porcelain --untracked-files=normal").read()?;
    ensure!(changes.is_empty(), "the tree has changes; commit or remove them first\n{changes}");
    Ok(cmd!(workspace.sh, "git rev-parse HEAD").read()?)
}

/// Whether an earlier run with the same `bump` made this commit. If so, running the command again only publishes.
fn is_released(workspace: &Workspace, bump: &Bump, current: &Version) -> Result<bool> {
    if !cmd!(workspace.sh, "git tag --points-at HEAD").read()?.lines().any(|name| name == tag(current)) {
        return Ok(false);
    }
    if *bump == Bump::To(current.clone()) {
        return Ok(true);
    }
    let before = version::of(&cmd!(workspace.sh, "git show HEAD~:Cargo.toml").read()?.parse()?)?;
    Ok(bump.apply(&before)? == *current)
}

fn release(workspace: &Workspace, head: &str, current: &Version, next: &Version, dry_run: bool) -> Result<()> {
    // The quick checks come before the slow ones.
    let (sh, tag) = (&workspace.sh, tag(next));
    ensure!(next >= current, "{next} is below the current version, {current}");
    ensure!(
        cmd!(sh, "git tag --list {tag}").read()?.is_empty(),
        "the tag {tag} exists; choose a later version, or check the tag out to publish it"
    );
    let (changelog, last) = (sh.read_file("CHANGELOG.md")?, api::last_release(workspace)?);
    // In a clone without tags, the API would be checked against too old a release, or against none.
    if let Some(listed) = changelog::latest(&changelog).filter(|listed| Some(listed) > last.as_ref()) {
        bail!("CHANGELOG.md lists {listed}, but its tag is not in this clone's history; run `git fetch --tags`");
    }
    let changelog = changelog::dated(&changelog, next, Timestamp::now())?;
    if last.is_some() {
        api::require_tool(workspace)?;
    }
    if !dry_run {
        cmd!(sh, "git var GIT_COMMITTER_IDENT")
            .output()
            .context("git needs a name and an address to commit; set user.name and user.email")?;
    }

    lint::run(workspace, false)?;
    cmd!(sh, "cargo test --workspace --locked").run()?;

    let folder = TempDir::new()?;
    let trial = clone_with_version(workspace, &folder, next, &changelog)?;
    api::run(&trial)?;
    Packages::new(&trial, true)?;

    if dry_run {
        return Ok(cmd!(trial.sh, "git --no-pager diff --stat").run()?);
    }
    ensure!(clean_head(workspace)? == head, "another commit was checked out while the checks ran");
    commit_and_tag(workspace, &trial, next).or_else(|error| {
        // The tree was clean a moment ago, so this discards only the release's own changes.
        cmd!(sh, "git reset --quiet --hard {head}").run().with_context(|| format!("{error:#}"))?;
        Err(error)
    })
}

/// A clone in `folder`, with the release's changes made but not committed.
fn clone_with_version(workspace: &Workspace, folder: &TempDir, next: &Version, changelog: &str) -> Result<Workspace> {
    let (sh, root) = (&workspace.sh, folder.path());
    cmd!(sh, "git clone --quiet . {root}").run()?;
    let mut manifest = workspace.manifest()?;
    version::set(&mut manifest, next);
    sh.write_file(root.join("Cargo.toml"), manifest.to_string())?;
    sh.write_file(root.join("CHANGELOG.md"), changelog)?;

    let trial = Workspace::at(root)?;
    for package in &trial.packages {
        ensure!(package.version == *next, "{} must have `version.workspace = true`", package.name);
    }
    cmd!(trial.sh, "cargo update --workspace").run()?;
    Ok(trial)
}

fn commit_and_tag(workspace: &Workspace, trial: &Workspace, version: &Version) -> Result<()> {
    let (sh, message, tag) = (&workspace.sh, format!("Release {version}"), tag(version));
    for name in CHANGED {
        sh.write_file(name, trial.sh.read_file(name)?)?;
    }
    cmd!(sh, "git commit --quiet --message {message} {CHANGED...}").run()?;
    Ok(cmd!(sh, "git tag --annotate --message {message} {tag}").run()?)
}
