//! The workspace's automation. Run `cargo xtask` for the list of tasks.

mod api;
mod bench;
mod cross;
mod lint;
mod outside;
mod packages;
mod release;
mod version;
mod workspace;

use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::workspace::Workspace;

const USAGE: &str = "\
usage: cargo xtask <task>

  lint [--all]
      Runs rustfmt, clippy, rustdoc, cargo-deny and cargo-machete, and checks the workspace's own rules.
      --all adds the features that build candle.
  api
      Runs cargo-semver-checks against the last version tag.
  cross [<check>...] [--package <name>]
      Tests on other toolchains, CPUs and systems. It runs the named checks, or else all of them:
      msrv, neon, avx2, sse4, wasm, scalar, windows, macos, android, ios, no-std.
  outside
      Runs the READMEs' examples in new crates, from the packages, and tries the README's git dependencies.
      On Linux it also builds and tests the C interface.
  bench [<part>...]
      Runs benchmarks, and rewrites their figures in docs/performance.md, the README and its chart. It runs the named
      parts, or else all of them: llama, cold, sampler, argmax, neon, crates, vocabulary, footprint.
  release <major|minor|patch|X.Y.Z> [--dry-run] [--publish]
      Checks everything, sets the version, dates the changelog, commits and tags.
      --publish then uploads the crates. Run it again to finish an upload that was refused or broke off.";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    match run(&args.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &[&str]) -> Result<()> {
    if args.is_empty() || args.iter().any(|arg| matches!(*arg, "help" | "--help" | "-h")) {
        println!("{USAGE}");
        return Ok(());
    }
    let workspace = Workspace::at(&std::env::current_dir()?)?;
    match args {
        ["lint"] => lint::run(&workspace, false),
        ["lint", "--all"] => lint::run(&workspace, true),
        ["api"] => api::run(&workspace),
        ["cross", args @ ..] => cross::run(&workspace, args),
        ["outside"] => outside::run(&workspace),
        ["bench", args @ ..] => bench::run(&workspace, args),
        ["release", args @ ..] => release::run(&workspace, args),
        _ => bail!("{:?} is not a task\n\n{USAGE}", args.join(" ")),
    }
}
