//! `cargo xtask lint`: every check that runs no test.

mod rules;

use anyhow::{Context, Result};
use cargo_metadata::Package;
use xshell::{Shell, cmd};

use crate::workspace::{FACADE, Workspace, features, is_published, selection};

/// Runs the quickest checks first, and stops at a failure. `all` adds the unpublished packages' features.
pub(crate) fn run(workspace: &Workspace, all: bool) -> Result<()> {
    workspace.require("cargo fmt", "run `rustup component add rustfmt`")?;
    workspace.require("cargo clippy", "run `rustup component add clippy`")?;
    workspace.require("cargo deny", "run `cargo install --locked cargo-deny`")?;
    // Call the binary directly. Under `cargo run`, `cargo machete` takes the word "machete" for a path to check.
    workspace.require("cargo-machete", "run `cargo install --locked cargo-machete`")?;

    let sh = &workspace.sh;
    rules::check(workspace)?;
    cmd!(sh, "cargo fmt --all --check").run()?;
    cmd!(sh, "cargo fmt --manifest-path fuzz/Cargo.toml --check").run()?;
    // Advisories need the internet, and change without a commit: the GitHub workflow checks them.
    cmd!(sh, "cargo deny --locked check bans licenses sources").run()?;
    unused_dependencies(sh)?;

    check(sh, &["--workspace"])?;
    for package in workspace.published() {
        check_alone(sh, package)?;
    }

    // Clippy links nothing, so the path need not exist. Setting it saves compiling libFuzzer's C++.
    cmd!(sh, "cargo clippy --quiet --manifest-path fuzz/Cargo.toml --all-targets -- -D warnings")
        .env("CARGO_TARGET_DIR", &workspace.target)
        .env("CUSTOM_LIBFUZZER_PATH", workspace.target.join("libunlinked.a"))
        .run()?;

    if all {
        // `.ci/run` tests the same selection, so the two share their build scripts and macros.
        let optional = workspace.packages.iter().filter(|p| !is_published(p) && features(p).next().is_some());
        check(sh, &[selection(&Vec::from_iter(optional)), vec!["--all-features"]].concat())?;
    }
    eprintln!("lint passed");
    Ok(())
}

/// cargo-machete reads only the `.rs` files inside a package. A dependency that only a README uses goes under `ignored`
/// in `[package.metadata.cargo-machete]`. It cannot check `docs`, which is Markdown, or `fuzz`, whose code is in `crates`.
fn unused_dependencies(sh: &Shell) -> Result<()> {
    // Without the metadata, dev-dependencies are not checked.
    cmd!(sh, "cargo-machete --with-metadata crates benches xtask").run()?;
    // The facade's features turn on every published library, and clippy checks them all.
    cmd!(sh, "cargo clippy --quiet --locked --package {FACADE} --all-features -- -D unused_crate_dependencies")
        .run()
        .context("a library does not compile, or has a dependency that should be a dev-dependency")
}

/// Clippy and rustdoc, with warnings denied.
fn check(sh: &Shell, selection: &[&str]) -> Result<()> {
    cmd!(sh, "cargo clippy --quiet --locked {selection...} --all-targets -- -D warnings").run()?;
    Ok(cmd!(sh, "cargo doc --quiet --locked {selection...} --no-deps").env("RUSTDOCFLAGS", "-D warnings").run()?)
}

/// Checks the library with no feature, with each alone, and with all. Its tests and docs get the first and the last.
fn check_alone(sh: &Shell, package: &Package) -> Result<()> {
    let none = ["--package", package.name.as_str(), "--no-default-features"];
    // The library goes without its tests, since a dev-dependency can turn on a feature that the library lacks.
    let library = |selection: &[&str]| cmd!(sh, "cargo clippy --quiet --locked {selection...} -- -D warnings").run();
    library(&none)?;
    check(sh, &none)?;
    for feature in features(package) {
        library(&[&none[..], &["--features", feature]].concat())?;
    }
    if features(package).next().is_some() {
        let all = [none[0], none[1], "--all-features"];
        library(&all)?;
        check(sh, &all)?;
    }
    Ok(())
}
