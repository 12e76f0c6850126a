//! What the Rust toolchain on `PATH` has, and how to make up for what it lacks.

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

/// Cargo for one version of Rust, such as `1.89`: the one on `PATH` if it matches, or else rustup's.
pub(super) fn cargo_of<'a>(sh: &'a Shell, version: &str) -> Result<Cmd<'a>> {
    let matches = |name: &str| name.strip_prefix(version).is_some_and(|rest| rest.starts_with(['.', '-', ' ']));
    if matches(cmd!(sh, "rustc --version").read()?.trim_start_matches("rustc ")) {
        return Ok(cmd!(sh, "cargo"));
    }
    let installed = cmd!(sh, "rustup toolchain list").ignore_stderr().read().unwrap_or_default();
    let toolchain = installed.split_whitespace().find(|name| matches(name)).with_context(|| {
        format!("Rust {version} is missing: run `rustup toolchain install {version}`, or put it first on PATH")
    })?;
    Ok(cmd!(sh, "rustup run {toolchain} cargo"))
}

pub(super) fn require_target(sh: &Shell, target: &str) -> Result<()> {
    let folder = cmd!(sh, "rustc --print target-libdir --target {target}").read()?;
    ensure!(sh.path_exists(folder), "the target is missing: run `rustup target add {target}`");
    Ok(())
}

/// Whether the standard library for `target` has to be built from its source. It is an error if that is absent too.
pub(super) fn must_build_std(sh: &Shell, target: &str) -> Result<bool> {
    let Err(missing) = require_target(sh, target) else { return Ok(false) };
    let sysroot = cmd!(sh, "rustc --print sysroot").read()?;
    ensure!(sh.path_exists(format!("{sysroot}/lib/rustlib/src/rust/library")), missing);
    Ok(true)
}

/// Has `cargo` build these crates of the standard library, which is an unstable feature.
pub(super) fn building_std<'a>(cargo: Cmd<'a>, crates: &str) -> Cmd<'a> {
    cargo.arg(format!("-Zbuild-std={crates}")).env("RUSTC_BOOTSTRAP", "1")
}
