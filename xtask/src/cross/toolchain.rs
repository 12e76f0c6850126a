//! What the Rust toolchain on `PATH` has, and how to make up for what it lacks.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::command::Run;
use crate::workspace::Workspace;

/// Cargo for one version of Rust, such as `1.89`: the one on `PATH` if it matches, or else rustup's.
pub(super) fn cargo_of(workspace: &Workspace, version: &str) -> Result<Command> {
    let matches = |name: &str| name.strip_prefix(version).is_some_and(|rest| rest.starts_with(['.', '-', ' ']));
    if matches(Command::new("rustc").arg("--version").read()?.trim_start_matches("rustc ")) {
        return Ok(workspace.cargo(""));
    }
    let installed = Command::new("rustup").args(["toolchain", "list"]).read().unwrap_or_default();
    let toolchain = installed.split_whitespace().find(|name| matches(name)).with_context(|| {
        format!("Rust {version} is missing: run `rustup toolchain install {version}`, or put it first on PATH")
    })?;
    let mut cargo = Command::new("rustup");
    cargo.args(["run", toolchain, "cargo"]).current_dir(&workspace.root);
    Ok(cargo)
}

pub(super) fn require_target(target: &str) -> Result<()> {
    ensure!(has_target(target)?, "the target is missing: run `rustup target add {target}`");
    Ok(())
}

/// Whether the standard library for `target` has to be built from its source. It is an error if that is absent too.
pub(super) fn must_build_std(target: &str) -> Result<bool> {
    if has_target(target)? {
        return Ok(false);
    }
    if !sysroot()?.join("lib/rustlib/src/rust/library").is_dir() {
        require_target(target)?;
    }
    Ok(true)
}

/// Has `cargo` build these crates of the standard library, which is an unstable feature.
pub(super) fn build_std(cargo: &mut Command, crates: &str) {
    cargo.arg(format!("-Zbuild-std={crates}")).env("RUSTC_BOOTSTRAP", "1");
}

fn has_target(target: &str) -> Result<bool> {
    let folder = Command::new("rustc").args(["--print", "target-libdir", "--target", target]).read()?;
    Ok(Path::new(&folder).is_dir())
}

fn sysroot() -> Result<PathBuf> {
    Ok(Command::new("rustc").args(["--print", "sysroot"]).read()?.into())
}
