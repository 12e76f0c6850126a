//! `cargo xtask release`: from a clean tree to a tagged commit, and on to the registry if asked.
//!
//! The new version is tried out in a temporary clone. The checkout is touched only after every check has passed.

mod changelog;
mod publish;
mod version;

use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use self::version::{Bump, Version};
use crate::command::{Run, require};
use crate::lint;
use crate::packages::Packages;
use crate::workspace::{Workspace, read, write};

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
    let version = if is_released(workspace, bump, current)? {
        ensure!(publish, "this commit is already released as {}; add --publish to publish it", current.tag());
        current
    } else {
        let next = bump.apply(current)?;
        release(workspace, &head, current, next, dry_run)?;
        next
    };

    if publish {
        publish::run(workspace, version, dry_run)
            .with_context(|| format!("publishing stopped; finish it with `cargo xtask release {version} --publish`"))?;
    }
    if dry_run {
        eprintln!("dry run of {version} passed; nothing was changed");
    } else {
        eprintln!("released {version}; push it with `git push --follow-tags`");
    }
    Ok(())
}

/// The commit that is checked out, provided that the tree holds nothing else.
fn clean_head(workspace: &Workspace) -> Result<String> {
    let changes = workspace.git("status --porcelain --untracked-files=normal").read()?;
    ensure!(changes.is_empty(), "the tree has changes; commit or remove them first\n{changes}");
    workspace.git("rev-parse HEAD").read()
}

/// Whether this commit is what releasing `bump` made, so that the same command goes on to publish it.
fn is_released(workspace: &Workspace, bump: Bump, current: Version) -> Result<bool> {
    if !workspace.git("tag --points-at HEAD").read()?.lines().any(|tag| tag == current.tag()) {
        return Ok(false);
    }
    if bump == Bump::To(current) {
        return Ok(true);
    }
    let before = version::of(&workspace.git("show HEAD~:Cargo.toml").read()?.parse()?)?;
    Ok(bump.apply(before)? == current)
}

fn release(workspace: &Workspace, head: &str, current: Version, next: Version, dry_run: bool) -> Result<()> {
    // Whatever can be refused at once is, before the slow checks.
    let tag = next.tag();
    ensure!(next >= current, "{next} is below the current version, {current}");
    ensure!(
        workspace.git("tag --list").arg(&tag).read()?.is_empty(),
        "the tag {tag} exists; choose a later version, or check the tag out to publish it"
    );
    let changelog = read(&workspace.root.join("CHANGELOG.md"))?;
    let last = last_release(workspace, &changelog)?;
    let changelog = changelog::dated(&changelog, next, SystemTime::now())?;
    if last.is_some() {
        require("cargo semver-checks", "run `cargo install --locked cargo-semver-checks`")?;
    }
    if !dry_run {
        workspace.git("var GIT_COMMITTER_IDENT").read().context("git needs a name and an address to commit")?;
    }

    lint::run(workspace, false)?;
    workspace.cargo("test --workspace --locked").run()?;

    let folder = TempDir::new()?;
    let trial = clone_with_version(workspace, &folder, next, &changelog)?;
    match last {
        Some(last) => check_api(&trial, last)?,
        None => eprintln!("there is no earlier release to check the API against"),
    }
    Packages::new(&trial, true)?;

    if dry_run {
        return trial.git("--no-pager diff --stat").run();
    }
    ensure!(clean_head(workspace)? == head, "another commit was checked out while the checks ran");
    commit_and_tag(workspace, &trial, next).or_else(|error| {
        // The tree was clean a moment ago, so this discards only the release's own changes.
        workspace.git("reset --quiet --hard").arg(head).read().with_context(|| format!("{error:#}"))?;
        Err(error)
    })
}

/// The latest release in this commit's history.
fn last_release(workspace: &Workspace, changelog: &str) -> Result<Option<Version>> {
    let tags = workspace.git("tag --merged HEAD").read()?;
    let tagged = tags.lines().filter_map(|tag| tag.strip_prefix('v')?.parse().ok()).max();
    // In a clone without tags, the API check would be skipped for the wrong reason.
    if let Some(listed) = changelog::latest(changelog).filter(|listed| Some(*listed) > tagged) {
        bail!("CHANGELOG.md lists {listed}, but its tag is not in this clone's history; run `git fetch --tags`");
    }
    Ok(tagged)
}

/// A clone in `folder`, with the release's changes made but not committed.
fn clone_with_version(workspace: &Workspace, folder: &TempDir, next: Version, changelog: &str) -> Result<Workspace> {
    let root = folder.path();
    workspace.git("clone --quiet .").arg(root).read()?;
    let mut manifest = workspace.manifest()?;
    version::set(&mut manifest, next);
    write(&root.join("Cargo.toml"), &manifest.to_string())?;
    write(&root.join("CHANGELOG.md"), changelog)?;

    let trial = Workspace::at(root)?;
    for package in &trial.packages {
        ensure!(package.version == next.to_string(), "{} must have `version.workspace = true`", package.name);
    }
    trial.cargo("update --workspace").run()?;
    Ok(trial)
}

/// cargo-semver-checks works out from the two versions which changes are allowed.
fn check_api(trial: &Workspace, last: Version) -> Result<()> {
    let mut cargo = trial.cargo(&format!("semver-checks --all-features --baseline-rev {}", last.tag()));
    for package in trial.published() {
        // A crate that is new since then has no API to break.
        let at_tag = trial.git("cat-file -e").arg(last.tag() + ":./Cargo.toml").current_dir(&package.folder).succeeds();
        cargo.args(at_tag.then_some(["--package", &package.name]).into_iter().flatten());
    }
    cargo.run().with_context(|| format!("the API check against {} failed", last.tag()))
}

fn commit_and_tag(workspace: &Workspace, trial: &Workspace, version: Version) -> Result<()> {
    for name in CHANGED {
        write(&workspace.root.join(name), &read(&trial.root.join(name))?)?;
    }
    let message = format!("Release {version}");
    workspace.git("commit --quiet --message").arg(&message).args(CHANGED).run()?;
    workspace.git("tag --annotate --message").arg(&message).arg(version.tag()).run()
}
