//! `cargo xtask lint`: every check that runs no test.

mod rules;

use anyhow::Result;

use crate::command::{Run, require};
use crate::workspace::{Package, Workspace};

/// Runs the quickest checks first, and stops at a failure. `all` adds the unpublished packages' features.
pub(crate) fn run(workspace: &Workspace, all: bool) -> Result<()> {
    require("cargo fmt", "run `rustup component add rustfmt`")?;
    require("cargo clippy", "run `rustup component add clippy`")?;
    require("cargo deny", "run `cargo install --locked cargo-deny`")?;
    let fuzz = Workspace::at(&workspace.root.join("fuzz"))?;

    rules::check(&[workspace, &fuzz])?;
    workspace.cargo("fmt --all --check").run()?;
    workspace.cargo("fmt --manifest-path fuzz/Cargo.toml --check").run()?;
    // Advisories need the internet, and change without a commit: the GitHub workflow checks them.
    workspace.cargo("deny --locked check bans licenses sources").run()?;

    check(workspace, "--workspace")?;
    for package in workspace.published() {
        for features in feature_sets(package) {
            let selection = format!("--package {} {features}", package.name);
            // Tests are left out once, since a dev-dependency can turn on a feature that the library forgot.
            workspace.cargo(&format!("clippy --quiet --locked {selection} -- -D warnings")).run()?;
            check(workspace, &selection)?;
        }
    }

    // Nothing is linked, so naming a library that does not exist saves compiling libFuzzer's C++.
    workspace
        .cargo("clippy --quiet --manifest-path fuzz/Cargo.toml --all-targets -- -D warnings")
        .env("CARGO_TARGET_DIR", &workspace.target)
        .env("CUSTOM_LIBFUZZER_PATH", workspace.target.join("libunlinked.a"))
        .run()?;

    if all {
        check(workspace, "--workspace --all-features")?;
    }
    eprintln!("lint passed");
    Ok(())
}

/// Clippy and rustdoc, with warnings denied.
fn check(workspace: &Workspace, selection: &str) -> Result<()> {
    workspace.cargo(&format!("clippy --quiet --locked {selection} --all-targets -- -D warnings")).run()?;
    workspace.cargo(&format!("doc --quiet --locked {selection} --no-deps")).env("RUSTDOCFLAGS", "-D warnings").run()
}

/// Cargo's flags for no feature, each alone, and all together.
fn feature_sets(package: &Package) -> Vec<String> {
    let mut sets = vec!["--no-default-features".to_owned()];
    sets.extend(package.features.iter().map(|feature| format!("--no-default-features --features {feature}")));
    if package.features.len() > 1 {
        sets.push("--all-features".to_owned());
    }
    sets
}
