//! The parts that `cargo bench` times.

use std::env;
use std::path::{self, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, cmd};

use super::page::Block;
use super::results::{Results, duration};
use super::{machine, tables};
use crate::workspace::Workspace;

/// How many processes run the same benchmarks, and which of their times is kept: 0 is the fastest.
#[derive(Clone, Copy)]
struct Rounds {
    count: usize,
    rank: usize,
}

/// A shared machine can be slow for longer than one comparison takes, so everything is timed again later.
const FASTEST: Rounds = Rounds { count: 2, rank: 0 };

/// A cold time depends on where the system put the process's pages, and that luck goes both ways.
const MEDIAN: Rounds = Rounds { count: 3, rank: 1 };

/// The benchmarks of the crates other than argmax, and criterion's settings for them. Each is short and steady.
const CRITERION: &str = "--bench generate --bench toolcall --bench strutil --bench retry --bench timer \
    --bench iterranges -- --warm-up-time=0.1 --measurement-time=0.3 --sample-size=20 --nresamples=2000 --noplot";

#[derive(Clone, Copy)]
enum Build {
    WithPeers,
    Avx2,
}

pub(super) fn cold(workspace: &Workspace) -> Result<Vec<Block>> {
    let (best, avx2) = measure_each_set(workspace, "--bench sampler -- --cold", MEDIAN)?;
    let table = tables::beside_peers(&best, avx2.as_ref(), "cold")?;
    Ok(vec![Block::Manual("cold", table + &machine::footer(workspace)?)])
}

pub(super) fn sampler(workspace: &Workspace) -> Result<Vec<Block>> {
    let (best, avx2) = measure_each_set(workspace, "--bench sampler", FASTEST)?;
    let beside_peers = |section: &str| tables::beside_peers(&best, avx2.as_ref(), section);
    let defaults = |runner: &str| best.required("warm", "llama.cpp's defaults", runner).map(duration);
    let headline = format!(
        "Warm, with no model running between picks, llama.cpp's defaults take {} in inferkit and {} in llama.cpp.\n",
        defaults("inferkit")?,
        defaults("llama.cpp")?
    );
    Ok(vec![
        Block::Manual("warm", beside_peers("warm")? + &machine::footer(workspace)?),
        Block::Manual("constraints", tables::ratios(&best, "constraints")?),
        Block::Manual("hard rows", tables::times(&best, "hard rows")?),
        Block::Manual("large", beside_peers("large")?),
        Block::Manual("batch", beside_peers("batch")?),
        Block::Readme("warm", headline),
    ])
}

pub(super) fn argmax(workspace: &Workspace) -> Result<Vec<Block>> {
    let (best, avx2) = measure_each_set(workspace, "--bench argmax", FASTEST)?;
    let table = tables::beside_peers(&best, avx2.as_ref(), "argmax")?;
    Ok(vec![Block::Manual("argmax", table + &machine::footer(workspace)?)])
}

pub(super) fn crates(workspace: &Workspace) -> Result<Vec<Block>> {
    let table = tables::pairs(&measure(workspace, Build::WithPeers, CRITERION, FASTEST)?)?;
    Ok(vec![Block::Manual("crates", table + &machine::footer(workspace)?)])
}

/// This benchmark prints its own table, since it measures memory too.
pub(super) fn vocabulary(workspace: &Workspace) -> Result<Vec<Block>> {
    let table = cargo(workspace, Build::WithPeers, "--bench vocabulary --").args(tokenizer_files()?).read()?;
    Ok(vec![Block::Manual("vocabulary", table + "\n" + &machine::footer(workspace)?)])
}

pub(super) fn tokenizer_files() -> Result<Vec<PathBuf>> {
    let list =
        env::var_os("TOKENIZER_JSON").context("set TOKENIZER_JSON to tokenizer.json files, listed as in PATH")?;
    let checked = |file: PathBuf| {
        let is_json = file.is_file() && file.extension().is_some_and(|extension| extension == "json");
        ensure!(is_json, "TOKENIZER_JSON lists {file:?}, which is not a .json file");
        // Cargo runs a benchmark in its package's folder.
        Ok(path::absolute(file)?)
    };
    env::split_paths(&list).map(checked).collect()
}

/// The results with the best instruction set and, if that is AVX-512, those with AVX2.
fn measure_each_set(workspace: &Workspace, args: &str, rounds: Rounds) -> Result<(Results, Option<Results>)> {
    let best = measure(workspace, Build::WithPeers, args, rounds)?;
    let has_avx512 = best.note("instruction set")? == "avx512";
    Ok((best, has_avx512.then(|| measure(workspace, Build::Avx2, args, rounds)).transpose()?))
}

fn measure(workspace: &Workspace, build: Build, args: &str, rounds: Rounds) -> Result<Results> {
    let home = workspace.target.join("criterion");
    let round = |_: usize| {
        workspace.sh.remove_path(&home)?;
        cargo(workspace, build, args).env("CRITERION_HOME", &home).run()?;
        Results::load(&workspace.sh, &home)
    };
    Ok(Results::ranked((0..rounds.count).map(round).collect::<Result<_>>()?, rounds.rank))
}

fn cargo<'a>(workspace: &'a Workspace, build: Build, args: &str) -> Cmd<'a> {
    let cargo = cmd!(workspace.sh, "cargo bench --locked --package inferkit-benches");
    let cargo = match build {
        Build::WithPeers => cargo.args(["--all-features", "--config", "benches/profile.toml"]),
        // The flag changes only inferkit and the bare read, so this build has no peers, and a folder of its own.
        Build::Avx2 => cargo
            .env("RUSTFLAGS", "--cfg disable_dispatch_avx512")
            .env("CARGO_TARGET_DIR", workspace.target.join("avx2"))
            .env_remove("LLAMA_CPP_LIB")
            .env_remove("CI"),
    };
    cargo.args(args.split_whitespace())
}
